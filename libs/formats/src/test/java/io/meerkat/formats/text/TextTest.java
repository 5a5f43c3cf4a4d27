package io.meerkat.formats.text;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.formats.Encodings;
import io.meerkat.formats.LimitExceededException;
import io.meerkat.formats.Limits;
import java.io.ByteArrayInputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class TextTest {
    private static String read(byte[] bytes) {
        try (Text text = Text.of(bytes, Limits.DEFAULT)) {
            return text.rest(Integer.MAX_VALUE);
        }
    }

    @Test
    void charactersSurviveTheEdgesOfBlocks() {
        String text = "aé€😀".repeat(30_000);

        assertThat(read(text.getBytes(UTF_8))).isEqualTo(text);
        assertThat(read(("\uFEFF" + text).getBytes(UTF_16BE))).isEqualTo(text);
    }

    @Test
    void bytesThatAreNotUtf8AreRefusedWithTheirLineHoweverLateTheyCome() {
        for (String end : List.of("\n", "\r\n", "\r")) {
            byte[] bytes = (("plain" + end).repeat(20_000) + "Датчик" + end + "more" + end)
                    .getBytes(Charset.forName("windows-1251"));

            assertThatThrownBy(() -> read(bytes))
                    .hasMessageStartingWith("line 20001: the text is not valid UTF-8")
                    .hasMessageContaining("'encoding: ");
        }
    }

    @Test
    void aStatedEncodingIsUsedUnlessThereIsAByteOrderMark() {
        String type = "text/csv; charset=windows-1251";
        for (byte[] bytes :
                List.of("Датчик".getBytes(Charset.forName("windows-1251")), "\uFEFFДатчик".getBytes(UTF_8))) {
            assertThat(Text.open(new ByteArrayInputStream(bytes), Limits.DEFAULT, null, type)
                            .head())
                    .isEqualTo("Датчик");
        }
    }

    @Test
    void utf16WithoutAMarkIsRefused() {
        assertThatThrownBy(() -> read("t,v\n1,2\n".getBytes(UTF_16BE))).hasMessageContaining("'encoding: UTF-16");
    }

    @Test
    void aMixOfEncodingsIsRefusedWithItsLine() {
        byte[] mixed = {'a', (byte) 0xC3, (byte) 0xA9, '\n', (byte) 0xE9, 'b', '\n'};

        assertThatThrownBy(() -> read(mixed)).hasMessageStartingWith("line 2: the text is not valid UTF-8");
    }

    @Test
    void joinedGzipFilesAreReadToTheEnd() {
        var joined = new SequenceInputStream(
                new ByteArrayInputStream(Encodings.gzip("one ".getBytes(UTF_8))),
                new ByteArrayInputStream(Encodings.gzip("two".getBytes(UTF_8))));

        assertThat(Text.open(joined, Limits.DEFAULT).rest(Integer.MAX_VALUE)).isEqualTo("one two");
    }

    @Test
    void gzipThatIsCutShortOrInflatesTooFarIsRefused() {
        byte[] zipped = Encodings.gzip(new byte[17 << 20]);

        assertThatThrownBy(() -> read(Arrays.copyOf(zipped, 100))).hasMessage("the gzip data is damaged or cut short");
        assertThatThrownBy(() -> read(zipped))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("16 MiB");
    }

    @Test
    void aWorkbookThatCannotBeReadIsNamedAsOne() {
        assertThatThrownBy(() -> read(new byte[] {'P', 'K', 3, 4, 20})).hasMessageContaining("the workbook is damaged");
        assertThatThrownBy(() -> read(new byte[] {(byte) 0xD0, (byte) 0xCF, 0x11, (byte) 0xE0}))
                .hasMessageContaining(".xls spreadsheet");
    }
}
