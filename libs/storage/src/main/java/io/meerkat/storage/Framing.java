package io.meerkat.storage;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** The layouts of a record in a segment file, which this module's README draws. */
enum Framing {
    /** Only read. It has the first 32 bytes of each body inside the head, between the offset and the checksums. */
    FORMAT_1(32),
    FORMAT_2(0);

    static final Framing CURRENT = FORMAT_2;

    /** Where a record's head has its offset, and where that ends. The length comes before it. */
    static final int OFFSET_AT = 4;

    static final int OFFSET_END = 12;

    final int bodyBytesInHead;
    final int headBytes;

    Framing(int bodyBytesInHead) {
        this.bodyBytesInHead = bodyBytesInHead;
        this.headBytes = SegmentLog.RECORD_HEAD_BYTES + bodyBytesInHead;
    }

    /** In the current format. */
    static byte[] recordHead(long position, long offset, byte[] body) {
        var head = ByteBuffer.allocate(CURRENT.headBytes)
                .putInt(body.length)
                .putLong(offset)
                .putInt(crc(body, 0, body.length));
        return head.putInt(CURRENT.headCrc(head.array(), 0, position)).array();
    }

    /**
     * It includes the record's position in the file. A reader that looks for the next record after damage therefore
     * cannot be misled by a body that contains one.
     */
    int headCrc(byte[] bytes, int start, long position) {
        return crc(bytes, start, headBytes - Integer.BYTES) ^ Long.hashCode(position);
    }

    static int crc(byte[] bytes, int start, int length) {
        var crc = new CRC32C();
        crc.update(bytes, start, length);
        return (int) crc.getValue();
    }
}
