package io.meerkat.model.call;

import io.meerkat.model.template.Template;
import io.meerkat.model.value.Node;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads the headers of an HTTP call. */
public final class Headers {
    public static final String CONTENT_TYPE = "Content-Type";

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9!#$%&'*+.^_`|~-]+");

    /** They frame the request, so the HTTP client sets them itself. */
    private static final Set<String> RESERVED =
            Set.of("connection", "content-length", "expect", "host", "transfer-encoding", "upgrade");

    private Headers() {}

    /** The result finds a name in any letter case. */
    public static Map<String, CallText> read(Node node) {
        Map<String, CallText> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        node.entries(value -> value).forEach((name, value) -> {
            if (!NAME.matcher(name).matches()) {
                throw value.error("not the name of a header; use ASCII letters, digits and '-'");
            }
            if (RESERVED.contains(name.toLowerCase(Locale.ROOT))) {
                throw value.error("this header is set by the HTTP client and cannot be given");
            }
            CallText text = value(value);
            if (name.equalsIgnoreCase(CONTENT_TYPE) && !text.isConstant()) {
                throw value.error("cannot hold a placeholder, because it decides how the body's values are escaped");
            }
            if (headers.put(name, text) != null) {
                throw value.error("this header is given twice; letter case does not tell headers apart");
            }
        });
        return Collections.unmodifiableMap(headers);
    }

    private static CallText value(Node node) {
        CallText value = node.template(text -> CallText.of(Template.parse(text.strip()), PlaceholderContext.HEADER));
        if (!value.render(slot -> "").chars().allMatch(PlaceholderContext::isPrintableAscii)) {
            throw node.error("a header can hold only printable ASCII characters, and no line break");
        }
        return value;
    }
}
