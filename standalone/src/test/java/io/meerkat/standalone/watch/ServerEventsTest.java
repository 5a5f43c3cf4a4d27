package io.meerkat.standalone.watch;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.standalone.watch.ServerEvents.Event;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServerEventsTest {
    @Test
    void aStreamThatIsCutAnywhereGivesOnlyItsWholeEvents() throws IOException {
        String first = ":\n\nid: a:1\ndata: {\"x\": 1}\n\n";
        String stream = first + ":\n\nevent: gap\ndata:one\ndata: two\n\n";
        List<Event> all = List.of(new Event("a:1", "", "{\"x\": 1}"), new Event(null, "gap", "one\ntwo"));

        for (int cut = 0; cut <= stream.length(); cut++) {
            var in = new BufferedReader(new StringReader(stream.substring(0, cut)));
            List<Event> read = new ArrayList<>();
            for (Event event = ServerEvents.next(in); event != null; event = ServerEvents.next(in)) {
                read.add(event);
            }

            assertThat(read).isEqualTo(all.subList(0, cut == stream.length() ? 2 : cut >= first.length() ? 1 : 0));
        }
    }
}
