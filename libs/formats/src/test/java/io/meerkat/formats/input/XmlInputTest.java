package io.meerkat.formats.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.model.BadInputException;
import io.meerkat.model.event.Reading;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class XmlInputTest {
    @Test
    void attributesAndChildrenAreFieldsAndSoIsWhatLiesAroundTheRecords() {
        Decoded decoded = Decoded.of("records: r, source: '{site}/{id}', time: '{at}'", """

                <?xml version="1.0"?>
                <!DOCTYPE feed SYSTEM "feed.dtd">
                <f:feed xmlns:f="urn:f" xmlns="urn:g">
                  <note>1</note><note>2</note>
                  <s site="a"><r id="007"><v>1,234</v><t unit="C"> 2,5 </t></r><!-- none --></s>
                  <s site="b"><r id="8"><v/><n>1</n><n>2</n><f:x><![CDATA[a<b]]> &amp; c</f:x></r></s>
                  <at>2026-01-05T10:00:00Z</at>
                </f:feed>""");

        assertThat(decoded.readings()).extracting(Reading::source).containsExactly("a/007", "b/8");
        assertThat(decoded.times()).containsOnly("2026-01-05T10:00:00Z");
        assertThat(decoded.data())
                .containsExactly(
                        "{'id':'007','v':1.234,'t':{'unit':'C','value':2.5},'site':'a','at':'2026-01-05T10:00:00Z'}",
                        "{'id':8,'n':[1,2],'x':'a<b & c','site':'b','at':'2026-01-05T10:00:00Z'}");
    }

    @Test
    void withoutRecordsTheRootIsTheEvent() {
        assertThat(Decoded.of("fields: {c: t.value}", "<m><t u='C'>4.5</t></m>").values("c"))
                .containsExactly("4.5");
    }

    @Test
    void aDocumentLargerThanItsBufferKeepsItsOrderAndItsLastField() {
        StringBuilder xml = new StringBuilder("<d>");
        IntStream.range(0, 5000)
                .forEach(i -> xml.append("<s><r n='" + i + "' pad='" + "x".repeat(250) + "'/><k>" + i + "</k></s>"));

        Decoded decoded = Decoded.of("records: r, source: '{k}{end}'", xml + "<end>!</end></d>");

        assertThat(decoded.readings())
                .extracting(Reading::source)
                .isEqualTo(IntStream.range(0, 5000).mapToObj(i -> i + "!").toList());
    }

    @ParameterizedTest
    @CsvSource({
        "ISO-8859-1, ISO-8859-1, Sepúlveda",
        "ISO-8859-15, ISO-8859-15, a €",
        "windows-1251, windows-1251, Дача",
        "Shift_JIS, Shift_JIS, 温度",
        "UTF-16, UTF-16, Дача",
        "utf-16, UTF-8, Дача"
    })
    void aDeclaredEncodingIsUsed(String declared, String actual, String text) {
        byte[] xml = ("<?xml version='1.0' encoding='" + declared + "'?><m><v>" + text + "</v></m>")
                .getBytes(Charset.forName(actual));

        Decoded decoded = Decoded.of(Decoded.input("source: s"), xml);

        assertThat(decoded.values("v")).containsExactly("'" + text + "'");
        assertThat(decoded.report().warnings()).isEmpty();
    }

    @Test
    void noEntityIsExpandedAndNoFileIsOpened(@TempDir Path folder) throws IOException {
        URI secret = Files.writeString(folder.resolve("secret"), "hunter2").toUri();
        URI dtd = Files.writeString(folder.resolve("a.dtd"), "<!ENTITY e 'hunter2'>")
                .toUri();
        String padding = "<!--" + "x".repeat(50_000) + "-->";
        for (String prolog : List.of(
                "<!DOCTYPE m [<!ENTITY e SYSTEM '" + secret + "'>]>",
                "<!DOCTYPE m [<!ENTITY e 'hunter2'>]>",
                padding + padding + "<!DOCTYPE m [<!ENTITY e SYSTEM '" + secret + "'>]>",
                "<!DOCTYPE m SYSTEM '" + dtd + "'>")) {
            for (String body : List.of("<m><v>&e;</v></m>", "<m v='&e;'/>")) {
                assertThatThrownBy(() -> Decoded.of("source: s", prolog + body), "%.60s %s", prolog, body)
                        .isInstanceOf(BadInputException.class)
                        .hasMessageContaining("entit")
                        .hasMessageNotContaining("hunter2");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            records: pn                 | <pms><pm/></pms>                     | did you mean 'pm'?
            records: r                  | ~<d>~<r></d>                         | line 3, column 6: not valid XML
            records: r                  | <d><r/>                              | not valid XML
            records: r, source: '{id}'  | <d><r id='1'/>~<r/></d>              | line 2, source: the record has no value for 'id'
            source: '{id}'              | <d><r id='1'/><r id='2'/></d>        | add 'records: r'
            source: s                   | <d><v>1,234</v></d>                  | add 'decimal: point' or 'decimal: comma'
            source: s                   | <?xml version='1.0' encoding='x9'?>  | the encoding 'x9' is not known
            """)
    void errorsNameThePlaceAndTheCure(String input, String xml, String message) {
        assertThatThrownBy(() -> Decoded.of(input, xml.replace('~', '\n')))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }
}
