package io.meerkat.formats.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableLayoutsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    7;2026.02.01 08:00;3,5~8;2026.02.01 08:15;4
    Logger 4~7,2026-02-01 08:00,3.5~8,2026-02-01 08:15,4
    n,when,v~ok,2026-02-01 08:00,3.5~ok,2026-02-01 08:15,4
    7  2026-02-01T08:00  3,5~8  2026-02-01T08:15  4,0
    """)
    void columnsAreNamedByPositionIfThereIsNoHeader(String table) {
        Decoded decoded = Decoded.of("time: '{column2}', fields: {v: column3}", table.replace('~', '\n'));

        assertThat(decoded.times()).containsExactly("2026-02-01T08:00:00Z", "2026-02-01T08:15:00Z");
        assertThat(decoded.values("v")).map(Double::valueOf).containsExactly(3.5, 4.0);
    }

    @Test
    void aHeaderOfTwoLinesTellsEqualTitlesApart() {
        Decoded decoded = Decoded.of("time: '{Date} {Time}', timeFormat: day-first, missing: ['---']", """
                        Hi    Low  Wind
      Date     Time   Temp   Temp   Dir
    -----------------------------------
    01/02/26   8:00    3.5    1.5   ---
    01/02/26   8:15           2.5    NE
    """);

        assertThat(decoded.data())
                .containsExactly(
                        "{'Date':'01/02/26','Time':'8:00','Hi Temp':3.5,'Low Temp':1.5,'Dir':null}",
                        "{'Date':'01/02/26','Time':'8:15','Low Temp':2.5,'Dir':'NE'}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    Barn, north~Air Temp  Time~     3.5  2026-02-01 08:00 | {'Air Temp':3.5,'Time':'2026-02-01 08:00'}
    Time Temp Door~2026-02-01 08:00 3.5 open              | {'Time':'2026-02-01 08:00','Temp':3.5,'Door':'open'}
    Time  Temp  Hum~5  3,5  81                            | {'Time':5,'Temp':3.5,'Hum':81}
    '#YY  MM WDIR  GST~#yr  mo degT  m/s~2026 11  120  4.5' | {'YY':2026,'MM':11,'WDIR':120,'GST':4.5}
    Air Temp~3.5                                          | {'Air Temp':3.5}
    """)
    void spacesSetColumnsApart(String table, String fields) {
        assertThat(Decoded.of("source: s", table.replace('~', '\n')).data()).containsExactly(fields);
    }

    @Test
    void aShortRowIsRefusedIfItsCellsDoNotStandUnderTheirTitles() {
        assertThatThrownBy(() -> Decoded.of("source: s", "a b c\n1 2 3\n1 2 3\n1 3\n"))
                .hasMessageContaining("line 4: expected 3 cells");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pump mode=auto", "mode=auto", "a=1&b=2"})
    void cellsThatLookLikePairsLeaveATableATable(String note) {
        String row = note + ";4\n";

        assertThat(Decoded.of("source: s", "note;v\n" + row.repeat(4)).values("note"))
                .hasSize(4)
                .containsOnly("'" + note + "'");
    }

    @Test
    void eachTableOfAnAnnotatedCsvHasItsOwnColumns() {
        Decoded decoded = Decoded.of("source: s", """
    #group,false,false,false,true,true
    #datatype,string,long,double,string,string
    "#default", "mean",,,,
    ,result,table,_value,bed,
    ,,0,3.5,a,

    #datatype,string,long,string,long
    #default,max,,,
    ,result,table,pen,_value
    ,,1,b,7
    """);

        assertThat(decoded.data())
                .containsExactly(
                        "{'result':'mean','table':0,'_value':3.5,'bed':'a'}",
                        "{'result':'max','table':1,'pen':'b','_value':7}");
        assertThat(decoded.report().warnings()).isEmpty();
    }
}
