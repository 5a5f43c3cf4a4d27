package io.meerkat.bus;

import static io.meerkat.bus.Recorder.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Remembers the notes for an address. */
public record NoteListener(String address, List<String> heard, Bus.Subscription subscription) {
    public static NoteListener at(Bus bus, String address) {
        var heard = new CopyOnWriteArrayList<String>();
        return new NoteListener(address, heard, bus.listen(address, note -> heard.add(new String(note, UTF_8))));
    }

    /** Repeats a note until it arrives, as any may be lost, and returns all that has been heard. */
    public List<String> hearsFrom(Bus teller, String text) {
        eventually().alias("the note " + text).until(() -> {
            teller.tell(address, text.getBytes(UTF_8));
            return heard.contains(text);
        });
        return List.copyOf(heard);
    }

    public List<String> onceItHas(String text) {
        eventually().alias("the note " + text).until(() -> heard.contains(text));
        return List.copyOf(heard);
    }
}
