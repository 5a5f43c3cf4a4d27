package io.meerkat.formats.document;

import io.meerkat.formats.LimitExceededException;
import io.meerkat.formats.Limits;
import io.meerkat.formats.text.Errors;
import io.meerkat.formats.text.Text;
import io.meerkat.model.Problem;
import io.meerkat.model.value.Node;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import javax.xml.stream.XMLStreamConstants;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records of an XML document of any size as plain values, whose leaves are all text. Attributes and child
 * elements are fields, a repeated child is a list, and text beside them is the field {@code value}.
 */
public final class XmlReader {
    /** Marks an element that does not become a field, because it is or holds records, or is repeated outside them. */
    private static final Object NOT_A_FIELD = new Object();

    private final XmlEvents in;
    private final @Nullable RecordSelection selection;
    private final Limits limits;
    private final RecordBuffer held;
    private final BiConsumer<String, String> texts;
    private final List<Object> path = new ArrayList<>();
    private long records;
    private long elements;

    /** The characters of the record being read, or else of the fields around it. */
    private long size;

    private XmlReader(
            XmlEvents in,
            @Nullable RecordSelection selection,
            Limits limits,
            RecordBuffer held,
            BiConsumer<String, String> texts) {
        this.in = in;
        this.selection = selection;
        this.limits = limits;
        this.held = held;
        this.texts = texts;
    }

    /**
     * Reads the whole document before it hands over a record.
     *
     * @param selection null if the root is the one record
     * @param texts is shown each field's name and text meanwhile
     */
    public static void read(
            Text text,
            long firstLine,
            @Nullable RecordSelection selection,
            Limits limits,
            BiConsumer<String, String> texts,
            RecordBuffer.Receiver receiver) {
        try (var held = new RecordBuffer(limits)) {
            new XmlReader(new XmlEvents(text, firstLine, limits), selection, limits, held, texts).document(firstLine);
            held.release(receiver);
        }
    }

    private void document(long firstLine) {
        try {
            for (int event = in.next(); event != XMLStreamConstants.END_DOCUMENT; event = in.next()) {
                if (event == XMLStreamConstants.START_ELEMENT) {
                    element(/* inRecord= */ false);
                }
            }
        } catch (LimitExceededException e) {
            String advice = selection == null && e.limit().equals("event-size") && elements > 2
                    ? "; if it holds many, name the repeated element in the input's records"
                    : "";
            throw Errors.moved(
                    e, problem -> Problem.of(problem.cause() + advice).atLine(in.line()));
        }
        if (selection != null && records == 0 && elements > 1) {
            throw selection.notFound("element", in.names(), firstLine);
        }
    }

    private Object element(boolean inRecord) {
        elements++;
        path.add(in.name());
        if (path.size() > limits.nesting()) {
            throw limits.tooDeep();
        }
        long outer = size;
        Object value = NOT_A_FIELD;
        if (inRecord) {
            value = content(/* inRecord= */ true);
        } else if (isRecord()) {
            long line = in.line();
            size = 0;
            held.add(new Item(content(/* inRecord= */ true), line, records++));
        } else {
            held.enter();
            Object content = content(/* inRecord= */ false);
            value = held.leave(content instanceof Map ? Node.root(content).object() : Map.of()) ? NOT_A_FIELD : content;
        }
        size = NOT_A_FIELD.equals(value) ? outer : size;
        path.remove(path.size() - 1);
        return value;
    }

    /** The path may start at any depth, so {@code pm} and {@code pms.pm} both find {@code /pms/pm}. */
    private boolean isRecord() {
        if (selection == null || selection.records().is(name())) {
            return true;
        }
        List<Object> wanted = selection.records().parts();
        return path.size() >= wanted.size()
                && path.subList(path.size() - wanted.size(), path.size()).equals(wanted);
    }

    private Object content(boolean inRecord) {
        Map<String, @Nullable Object> attributes = in.attributes();
        attributes.forEach((name, value) -> {
            spend(name.length() + String.valueOf(value).length() + 4);
            texts.accept(name, String.valueOf(value));
        });
        Map<String, @Nullable Object> children = new LinkedHashMap<>();
        StringBuilder written = new StringBuilder();
        for (int event = in.next(); event != XMLStreamConstants.END_ELEMENT; event = in.next()) {
            if (event == XMLStreamConstants.START_ELEMENT) {
                child(children, inRecord);
            } else if (event == XMLStreamConstants.CHARACTERS || event == XMLStreamConstants.CDATA) {
                String piece = in.text();
                // What lies between children is only layout.
                if (!piece.isBlank() || (children.isEmpty() && !written.isEmpty())) {
                    spend(piece.length());
                    written.append(piece);
                }
            }
        }
        children.values().removeIf(NOT_A_FIELD::equals);
        String text = written.toString().strip();
        boolean leaf = attributes.isEmpty() && children.isEmpty();
        texts.accept(leaf && !isRecord() ? name() : "value", text);
        if (leaf) {
            return text;
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        attributes.forEach((name, value) -> fields.put(children.containsKey(name) ? "@" + name : name, value));
        fields.putAll(children);
        if (!text.isEmpty()) {
            fields.put(fields.containsKey("value") ? "#text" : "value", text);
        }
        return fields;
    }

    private void child(Map<String, @Nullable Object> children, boolean inRecord) {
        String name = in.name();
        long before = size;
        Object value = element(inRecord);
        Object earlier = children.get(name);
        boolean unwanted = !inRecord && selection != null && !selection.named().contains(name);
        if (NOT_A_FIELD.equals(value) || NOT_A_FIELD.equals(earlier) || (earlier != null && unwanted)) {
            children.put(name, NOT_A_FIELD);
            size = before;
        } else if (earlier == null) {
            spend(name.length() + 4);
            children.put(name, value);
        } else {
            spend(3);
            Repeated list = earlier instanceof Repeated known ? known : new Repeated(earlier);
            list.add(value);
            children.put(name, list);
        }
    }

    private String name() {
        return (String) path.get(path.size() - 1);
    }

    private void spend(int characters) {
        size += characters;
        if (size > limits.eventBytes()) {
            throw limits.eventTooLarge();
        }
    }

    /** The values of children of one name. */
    private static final class Repeated extends ArrayList<Object> {
        private static final long serialVersionUID = 1L;

        Repeated(Object first) {
            super(List.of(first));
        }
    }
}
