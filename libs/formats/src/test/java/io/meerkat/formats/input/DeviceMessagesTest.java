package io.meerkat.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.model.event.Reading;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What firmware sends besides clean JSON. */
class DeviceMessagesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
    source: s | {"a":nan,"b":-NaN,"c":INF,"d":[-Infinity,+inf],"e":"nan \\" inf","f":-2e-1} | {'a':null,'b':null,'c':null,'d':[null,null],'e':'nan \\' inf','f':-2e-1}
    fields: {v: D.x.v} | {"D":"{\\"x\\":{\\"v\\":7}}","E":"{}"} | {'D':{'x':{'v':7}},'E':'{}','v':7}
    records: D.r | {"D":"{\\"r\\":[{\\"v\\":1},{\\"v\\":2}]}"} | {'v':1,'D':{}} {'v':2,'D':{}}
    source: s | "{\\"v\\":7}" | {'v':7}
    fields: {v: body.v} | id,body~a,"{""v"":7}" | {'id':'a','body':{'v':7},'v':7}
    fields: {v: S.PM2.5} | {"S":{"PM2.5":61}} | {'S':{'PM2.5':61},'v':61}
    valid: {S.PM2.5: {max: 9}} | {"S":{"PM2.5":61}} | {'S':{'PM2.5':null}}
    records: 'Z.*', source: '{_key}' | {"Z":{"n":3,"a":{"v":1},"b":{"v":2}}} | {'v':1,'_key':'a','n':3} {'v':2,'_key':'b','n':3}
    records: '*' | {"a":1,"b":2} | {'value':1,'_key':'a'} {'value':2,'_key':'b'}
    source: '{PASSKEY}' | PASSKEY=F00&when=2026-02-01+08%3A00&tempf=31.2&gust=&model=caf%C3%A9 | {'when':'2026-02-01 08:00','tempf':31.2,'model':'café'}
    source: s | t=3.5,rh=81 | {'t':3.5,'rh':81}
    source: s | t=3,5; Air Hum=81 note="a, b=c"~t=nan | {'t':3.5,'Air Hum':81,'note':'a, b=c'} {'t':null}
    source: s | soil,bed=a\\ 1 v=.5,n=4i,s="x, \\"y",ok=T~soil v=2 | {'_measurement':'soil','bed':'a 1','v':0.5,'n':4,'s':'x, \\'y','ok':true} {'_measurement':'soil','v':2}
    source: s | a/b soil,bed=1 v=2~a/c t=1,u=2 | {'_measurement':'soil','bed':'1','v':2} {'t':1,'u':2}
    source: s | Serial=12~t,v~1,2~3,4 | {'t':1,'v':2} {'t':3,'v':4}
    source: s | YWJjZA== | {'value':'YWJjZA=='}
    set: {k: 'x-{v}', n: 3, gone: '{w}'}, source: '{k}' | {"v":1} | {'v':1,'k':'x-1','n':3}
    set: {k: 'x-{v}'} | u,v~0,1 | {'u':0,'v':1,'k':'x-1'}
    """)
    void itGivesItsFields(String input, String message, String fields) {
        assertThat(String.join(
                        " ", Decoded.of(input, message.replace('~', '\n')).data()))
                .isEqualTo(fields);
    }

    @Test
    void aWordForNotANumberIsFoundAcrossTheEdgesOfBuffers() {
        assertThat(Decoded.of("source: s", "{\"s\":\"\\\"nan\",\"v\":-inf}\0\n".repeat(9000))
                        .data())
                .hasSize(9000)
                .containsOnly("{'s':'\\'nan','v':null}");
    }

    @Test
    void trailingNulsAreDropped() {
        assertThat(Decoded.of("source: s", "{\"v\":1}\0\0").data()).containsExactly("{'v':1}");
        assertThat(Decoded.of("source: s", "4\0\0\0").data()).containsExactly("{'value':4}");
    }

    @Test
    void lineProtocolHasItsTimeInAnyPrecision() {
        assertThat(Decoded.of(
                                "source: s",
                                "m v=1 1769932800\nm v=1 1769932800000\nm v=1 1769932800000000\nm v=1 1769932800000000000")
                        .times())
                .hasSize(4)
                .containsOnly("2026-02-01T08:00:00Z");
    }

    @Test
    void setReadsTheTopicAndSaysWhenItCannot() {
        var input = Decoded.input("set: {building: '{topic[1]}'}");
        List<Reading> readings = new ArrayList<>();

        new InputDecoder(input).decode(new Payload("4.5".getBytes(UTF_8), null, "farm/barn/t", 0), readings::add);

        assertThat(readings.get(0).data().get("building")).isEqualTo("barn");
        assertThat(Decoded.of(input, "{\"v\":1}".getBytes(UTF_8)).report().warnings())
                .singleElement()
                .asString()
                .contains("set.building", "needs a topic");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    t:3.5,rh:81     | no format that is known
    m v=1~m v=warm  | line 2, column 5: not valid line protocol
    a=%E4&b=1       | encoding:
    """)
    void whatCannotBeReadIsRefused(String body, String cause) {
        assertThatThrownBy(() -> Decoded.of("source: s", body.replace('~', '\n')))
                .hasMessageContaining(cause);
    }

    @Test
    void noEventsAndPathsThatLeadNowhereAreWarnedOf() {
        assertThat(Decoded.of("source: s", "[]").report().warnings()).containsExactly(InputReport.NO_EVENTS);
        assertThat(Decoded.of("source: '{id}'", "id,v").report().warnings()).containsExactly(InputReport.NO_EVENTS);
        assertThat(Decoded.of("fields: {v: a.b.c}", "{\"a.b\":{\"c\":1}}")
                        .report()
                        .warnings())
                .singleElement()
                .asString()
                .contains("no record has 'a.b.c'", "backticks");
    }
}
