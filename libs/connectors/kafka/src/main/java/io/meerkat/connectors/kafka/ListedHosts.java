package io.meerkat.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Reads the hosts from the two answers by which a client finds brokers, as Kafka's protocol guide lays them out. */
final class ListedHosts {
    private static final short METADATA = 3;
    private static final short FIND_COORDINATOR = 10;

    private final ByteBuffer answer;

    /** The later versions of an answer write lengths as varints, and end each structure with tagged fields. */
    private final boolean flexible;

    private ListedHosts(ByteBuffer answer, boolean flexible) {
        this.answer = answer;
        this.flexible = flexible;
    }

    static boolean areIn(short apiKey) {
        return apiKey == METADATA || apiKey == FIND_COORDINATOR;
    }

    /** Throws if the answer is malformed. */
    static List<String> read(short apiKey, short version, ByteBuffer answer) {
        var reader = new ListedHosts(answer, version >= (apiKey == METADATA ? 9 : 3));
        reader.skip(Integer.BYTES); // correlation id
        reader.skipTaggedFields();
        return apiKey == METADATA ? reader.brokers(version) : reader.coordinators(version);
    }

    private List<String> brokers(short version) {
        skip(version >= 3 ? Integer.BYTES : 0); // throttle time
        List<String> hosts = new ArrayList<>();
        for (int left = flexible ? varint() - 1 : answer.getInt(); left > 0; left--) {
            hosts.add(hostOfNode());
            if (version >= 1) {
                string(); // rack
            }
            skipTaggedFields();
        }
        return hosts;
    }

    private List<String> coordinators(short version) {
        skip(version >= 1 ? Integer.BYTES : 0); // throttle time
        if (version < 4) {
            skip(Short.BYTES); // error code
            if (version >= 1) {
                string(); // error message
            }
            return List.of(hostOfNode());
        }
        List<String> hosts = new ArrayList<>();
        for (int left = varint() - 1; left > 0; left--) {
            string(); // group
            hosts.add(hostOfNode());
            skip(Short.BYTES); // error code
            string(); // error message
            skipTaggedFields();
        }
        return hosts;
    }

    /** A node is written as its id, its host and its port. */
    private String hostOfNode() {
        skip(Integer.BYTES);
        String host = string();
        skip(Integer.BYTES);
        return host;
    }

    /** A null string has a negative length, and is read as an empty one. */
    private String string() {
        int length = Math.max(0, flexible ? varint() - 1 : answer.getShort());
        String text = UTF_8.decode(answer.slice(answer.position(), length)).toString();
        skip(length);
        return text;
    }

    private void skipTaggedFields() {
        for (int left = flexible ? varint() : 0; left > 0; left--) {
            varint(); // tag
            skip(varint());
        }
    }

    private int varint() {
        int value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = answer.get();
            value |= (next & 0x7f) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    private void skip(int bytes) {
        answer.position(answer.position() + Objects.checkIndex(bytes, answer.remaining() + 1));
    }
}
