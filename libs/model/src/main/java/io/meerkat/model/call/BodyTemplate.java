package io.meerkat.model.call;

import io.meerkat.model.BadInputException;
import io.meerkat.model.template.Template;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A body that the user wrote, as text or as an object, and the media type that its values are escaped for. */
public record BodyTemplate(String contentType, CallText text) {
    public static final String JSON = "application/json";

    private static final String PLAIN = "text/plain; charset=utf-8";
    private static final String FORM = "application/x-www-form-urlencoded";

    /** Text that starts like this is surely meant as JSON, so a slip in it is an error rather than plain text. */
    private static final Pattern STARTS_LIKE_JSON = Pattern.compile("[\\s\\[]*\\{\\s*[\"']|\\s*\\[\\s*\"");

    /** With no stated media type, the body is JSON if it reads as JSON, and otherwise plain text. */
    public static BodyTemplate read(Node node, @Nullable String contentType) {
        if (node.isObject() || node.value() instanceof List) {
            return structured(node, contentType == null ? JSON : contentType);
        }
        return node.parse(
                text -> contentType == null ? detect(Template.parse(text)) : typed(Template.parse(text), contentType));
    }

    private static BodyTemplate detect(Template template) {
        if (template.parts().isEmpty() || template.parts().get(0) instanceof Template.Placeholder) {
            return typed(template, PLAIN);
        }
        String start = template.text().stripLeading();
        try {
            return typed(template, start.startsWith("{") || start.startsWith("[") ? JSON : PLAIN);
        } catch (BadInputException notJson) {
            if (STARTS_LIKE_JSON.matcher(start).lookingAt()) {
                throw notJson;
            }
            return typed(template, PLAIN);
        }
    }

    private static BodyTemplate typed(Template template, String contentType) {
        String type = mediaType(contentType);
        if (type.endsWith("json")) {
            return new BodyTemplate(contentType, json(template, type.equals(JSON) || type.endsWith("+json")));
        }
        if (type.startsWith("multipart/") && !template.placeholders().isEmpty()) {
            throw new BadInputException("a multipart body cannot hold placeholders, as a value could end its part");
        }
        PlaceholderContext place = type.equals(FORM)
                ? PlaceholderContext.QUERY
                : type.endsWith("xml") || type.equals("text/html") ? PlaceholderContext.XML : PlaceholderContext.TEXT;
        return new BodyTemplate(contentType, CallText.of(template, place));
    }

    private static CallText json(Template template, boolean oneDocument) {
        List<CallText.Piece> pieces = new ArrayList<>();
        boolean inString = false;
        for (Template.Part part : template.parts()) {
            if (part instanceof Template.Literal literal) {
                pieces.add(new CallText.Literal(literal.text()));
                inString = endsInString(literal.text(), inString);
            } else {
                pieces.add(CallText.slot(
                        (Template.Placeholder) part,
                        inString ? PlaceholderContext.JSON_STRING : PlaceholderContext.JSON_VALUE));
            }
        }
        CallText text = new CallText(List.copyOf(pieces));
        // "x" is no escape and no hexadecimal digit, so a placeholder inside an escape is caught too.
        String sample = text.render(slot -> slot.place() == PlaceholderContext.JSON_STRING ? "x" : "null");
        try {
            (oneDocument ? List.of(sample) : sample.strip().lines().toList()).forEach(Json::parse);
        } catch (BadInputException e) {
            // Its line and column are those of the sample, which would mislead.
            throw new BadInputException(e.problem().cause());
        }
        return text;
    }

    private static boolean endsInString(String json, boolean startsInString) {
        boolean inString = startsInString;
        boolean escaped = false;
        for (int i = 0; i < json.length(); i++) {
            inString ^= json.charAt(i) == '"' && !escaped;
            escaped = json.charAt(i) == '\\' && !escaped;
        }
        return inString;
    }

    private static BodyTemplate structured(Node node, String contentType) {
        List<CallText.Piece> pieces = new ArrayList<>();
        String type = mediaType(contentType);
        if (type.endsWith("json")) {
            addJson(node, pieces);
        } else if (type.equals(FORM)) {
            node.entries(value -> value).forEach((name, value) -> {
                pieces.add(new CallText.Literal(
                        (pieces.isEmpty() ? "" : "&") + PlaceholderContext.QUERY.escape(name) + "="));
                addText(value, PlaceholderContext.QUERY, pieces);
            });
        } else {
            throw node.error("an object is sent as JSON or as a form; for " + type + ", write the body as text");
        }
        return new BodyTemplate(contentType, new CallText(List.copyOf(pieces)));
    }

    private static void addJson(Node node, List<CallText.Piece> pieces) {
        if (node.isObject()) {
            pieces.add(new CallText.Literal("{"));
            String comma = "";
            for (String name : node.object().keySet()) {
                Node value = node.get(name);
                if (!value.isPresent() && node.object().size() == 1) {
                    throw value.error("has no value; in YAML, put quotes around text that starts with {. "
                            + "To send a lone null, write the body as text");
                }
                pieces.add(new CallText.Literal(comma));
                addJson(new Node(name, value.path()), pieces);
                pieces.add(new CallText.Literal(":"));
                addJson(value, pieces);
                comma = ",";
            }
            pieces.add(new CallText.Literal("}"));
        } else if (node.value() instanceof List) {
            pieces.add(new CallText.Literal("["));
            String comma = "";
            for (Node item : node.items()) {
                pieces.add(new CallText.Literal(comma));
                addJson(item, pieces);
                comma = ",";
            }
            pieces.add(new CallText.Literal("]"));
        } else if (node.value() instanceof String) {
            pieces.add(new CallText.Literal("\""));
            addText(node, PlaceholderContext.JSON_STRING, pieces);
            pieces.add(new CallText.Literal("\""));
        } else {
            pieces.add(new CallText.Literal(Json.write(node.value())));
        }
    }

    private static void addText(Node node, PlaceholderContext place, List<CallText.Piece> pieces) {
        for (CallText.Piece piece :
                node.parse(text -> CallText.of(Template.parse(text), place)).pieces()) {
            pieces.add(
                    piece instanceof CallText.Literal literal
                            ? new CallText.Literal(place.escape(literal.text()))
                            : piece);
        }
    }

    private static String mediaType(String contentType) {
        return contentType.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    }
}
