package io.meerkat.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.formats.Limits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StrictDecoderTest {
    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-32BE", "GB18030"})
    void aCharacterMayLieAcrossAnyRead(String name) throws IOException {
        var random = new Random(1);
        Charset charset = Charset.forName(name);
        String text = "a°温🌡\n".repeat(400);
        var trickle = new ByteArrayInputStream(text.getBytes(charset)) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                return super.read(into, offset, Math.min(length, 1 + random.nextInt(9)));
            }
        };
        var decoder = new StrictDecoder(trickle, charset);
        var read = new StringBuilder();
        char[] block = new char[200];
        for (int count = 0; count >= 0; count = decoder.read(block, 0, 2 + random.nextInt(199))) {
            read.append(block, 0, count);
        }

        assertThat(read).hasToString(text);
    }

    @Test
    void aCharacterThatIsCutOffIsRefusedAfterAllBeforeIt() throws IOException {
        byte[] whole = "21°".getBytes(UTF_8);
        var decoder = new StrictDecoder(new ByteArrayInputStream(Arrays.copyOf(whole, whole.length - 1)), UTF_8);

        assertThat(decoder.read(new char[10])).isEqualTo(2);
        assertThatThrownBy(() -> decoder.read(new char[10])).isInstanceOf(CharacterCodingException.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {254, 255, 256, 1023, 65_534, 65_535, 65_536})
    void aSurrogatePairMayLieWhereTheHeadGrowsOrEnds(int before) {
        String written = "a".repeat(before) + "🌡z";

        try (Text text = Text.of(written.getBytes(UTF_8), Limits.DEFAULT)) {
            assertThat(text.rest(Integer.MAX_VALUE)).isEqualTo(written);
        }
    }
}
