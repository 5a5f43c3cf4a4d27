package io.meerkat.formats.document;

import static java.util.Objects.requireNonNullElse;

import io.meerkat.formats.Limits;
import io.meerkat.formats.text.Errors;
import io.meerkat.formats.text.Text;
import io.meerkat.formats.text.TokenLimitReader;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Problem;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.MissingResourceException;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.stream.Location;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** The JDK's XML parser, made safe: it expands no entity, opens no file or URL, and holds no token of unbounded size. */
final class XmlEvents {
    /** The parser keeps every name that it meets. */
    private static final int MAX_NAMES = 5_000;

    private static final Pattern DOCTYPE =
            Pattern.compile("(?s)(?>\\s++|<\\?.*?\\?>|<!--.*?-->){0,100}+(<!DOCTYPE[^>\\[]*+(?:\\[[^\\]]*+]\\s*+)?>)");
    private static final String NO_DTD =
            "XML that declares entities, or has a DOCTYPE like this, is not read; remove it";
    private static final Pattern LIBRARY_DETAIL = Pattern.compile("(?s)^.*?Message: |JAXP\\d+: ");

    private final TokenLimitReader text;
    private final XMLStreamReader in;
    private final long linesBefore;
    private final Set<String> names = new HashSet<>();

    XmlEvents(Text source, long firstLine, Limits limits) {
        // XML allows nothing before its declaration, but templates and editors put blank lines there.
        String head = source.head();
        int start = head.length() - head.stripLeading().length();
        source.startAt(start);
        this.linesBefore =
                firstLine - 2 + (head.substring(0, start) + ".").lines().count();
        this.text = new TokenLimitReader(source, limits, "");
        Matcher doctype = DOCTYPE.matcher(head);
        if (doctype.lookingAt()) {
            if (doctype.group(1).contains("<!ENTITY")) {
                throw new BadInputException(NO_DTD);
            }
            // A parser that has seen one drops an unknown entity from an attribute without a word.
            source.blank(doctype.start(1), doctype.end(1));
        }
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        factory.setProperty(XMLInputFactory.IS_NAMESPACE_AWARE, false);
        factory.setProperty(XMLConstants.ACCESS_EXTERNAL_DTD, "");
        try {
            in = factory.createXMLStreamReader(text);
        } catch (XMLStreamException e) {
            throw invalid(e);
        }
    }

    /** One of {@link XMLStreamConstants}. */
    int next() {
        text.restart();
        int event;
        try {
            event = in.next();
        } catch (XMLStreamException e) {
            throw invalid(e);
        } catch (MissingResourceException e) {
            // The parser lacks the text of one of its own errors.
            throw Errors.atLine(line(), NO_DTD);
        }
        if (event == XMLStreamConstants.DTD) {
            throw Errors.atLine(line(), NO_DTD);
        }
        if (event == XMLStreamConstants.PROCESSING_INSTRUCTION) {
            count(in.getPITarget());
        }
        return event;
    }

    /** The current element's, without a namespace prefix. */
    String name() {
        return local(in.getLocalName());
    }

    /** The current element's, without those that only declare namespaces and schemas. */
    Map<String, @Nullable Object> attributes() {
        Map<String, @Nullable Object> attributes = new LinkedHashMap<>();
        for (int i = 0; i < in.getAttributeCount(); i++) {
            String prefix = count(requireNonNullElse(in.getAttributePrefix(i), ""));
            String name = local(in.getAttributeLocalName(i));
            count(prefix + name);
            if (!prefix.equals("xmlns") && !prefix.equals("xsi") && !name.equals("xmlns")) {
                attributes.put(
                        attributes.containsKey(name) ? prefix + ":" + name : name,
                        in.getAttributeValue(i).strip());
            }
        }
        return attributes;
    }

    String text() {
        return in.getText();
    }

    long line() {
        return linesBefore + Math.max(1, in.getLocation().getLineNumber());
    }

    /** The names met so far. */
    List<String> names() {
        return names.stream().filter(name -> !name.isEmpty()).sorted().toList();
    }

    private String local(String name) {
        return count(name).substring(name.indexOf(':') + 1);
    }

    private String count(String name) {
        if (names.add(name) && names.size() > MAX_NAMES) {
            throw Errors.atLine(line(), "the XML has more than " + MAX_NAMES + " different names");
        }
        return name;
    }

    private BadInputException invalid(XMLStreamException e) {
        Location place = e.getLocation();
        String cause = LIBRARY_DETAIL.matcher(String.valueOf(e.getMessage())).replaceAll("");
        Problem problem =
                Problem.of("not valid XML: " + Errors.printable(cause.substring(0, Math.min(cause.length(), 300))));
        return (place == null || place.getLineNumber() < 1
                        ? problem
                        : problem.atLine(linesBefore + place.getLineNumber())
                                .atColumn(Math.max(0, place.getColumnNumber())))
                .toException();
    }
}
