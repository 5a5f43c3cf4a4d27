package io.meerkat.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.meerkat.engine.testing.Site;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.TableDefinition;
import io.meerkat.model.definition.TableRows;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Node;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableTest {
    private static final String ASSETS = """
        kind: table, name: assets, rows: [
          {source: t1, freezer: f1, building: north, product: ice},
          {source: d1, freezer: f1, building: north},
          {source: t2, freezer: f2, building: south, product: dairy}]""";
    private static final String PRODUCTS =
            "kind: table, name: products, by: product, rows: [{product: ice, limit: -18}, {product: dairy, limit: 5}]";
    private static final String WARM = "name: warm, type: t, when: celsius > limit";

    @ParameterizedTest
    @ValueSource(strings = {"10m", "20m"})
    void aFreezerIsStillWaitedForWhenOneOfItsProbesIsHidden(String quietFor) {
        Site site = Site.with(
                "kind: table, name: assets, rows: [{source: t1, freezer: f1, status: active}, {source: t2, freezer: f1, status: active}]",
                "name: quiet, type: t, per: [freezer], filter: 'status == \"active\"', silentFor: 15m, expect: {table: assets}");
        site.receives("t", "t1", "celsius: -20");
        site.waits(quietFor);
        site.changesRow("assets", "t1", "status: broken");
        site.waits("1h");

        assertThat(site.story()).containsExactly("quiet f1 raised 10:15");
    }

    @Test
    void aSharedKeyIsJudgedAgainWhenItsProbeIsLetThroughAgain() {
        Site site = Site.with(
                "kind: table, name: assets, rows: [{source: t1, freezer: f1, status: active}, {source: t2, freezer: f1, status: active}]",
                "name: warm, type: t, per: [freezer], filter: 'status == \"active\"', when: celsius > 8",
                "name: quiet, type: t, per: [freezer], filter: 'status == \"active\"', silentFor: 15m");
        site.receives("t", "t1", "celsius: 9");
        site.changesRow("assets", "t1", "status: service");
        site.changesRow("assets", "t1", "status: active");
        site.waits("20m");

        assertThat(told(site))
                .containsExactly("warm f1 raised", "warm f1 cleared", "warm f1 raised", "quiet f1 raised");
    }

    @Test
    void aChangedLimitJudgesItsKeysAgainAtOnce() {
        var site = Site.with(PRODUCTS, WARM, ASSETS);
        site.receives("t", "t1", "celsius: -20");
        site.receives("t", "t2", "celsius: 3");
        site.restores();

        site.changesRow("products", "ice", "limit: -25");
        assertThat(told(site)).containsExactly("warm t1 raised");

        site.changesRow("assets", "t1", "product: dairy");
        assertThat(told(site)).containsExactly("warm t1 raised", "warm t1 cleared");
    }

    @Test
    void aDevicesOwnFieldShowsAgainOnceItsRowIsGone() {
        var site = Site.with(ASSETS, PRODUCTS, WARM);
        site.receives("t", "t2", "celsius: 3, limit: 0");
        site.restores();
        assertThat(told(site)).isEmpty();

        site.applies(LogRecord.DefinitionChange.delete("z", Kind.TABLE, "products"));

        assertThat(told(site)).containsExactly("warm t2 raised");
    }

    @Test
    void aDeviceCannotChooseALaterTablesRowOverItsOwn() {
        var site = Site.with(ASSETS, PRODUCTS, WARM);
        site.changesRow("assets", "t3", "limit: -30");

        site.receives("t", "t3", "celsius: 0, product: dairy");

        assertThat(told(site)).containsExactly("warm t3 raised");
    }

    @Test
    void aFreezersHoldCarriesOnWhenItsSensorIsReplaced() {
        var site = Site.with(ASSETS, PRODUCTS, WARM + ", per: [freezer], for: 10m");
        site.receives("t", "t1", "celsius: -10");
        site.waits("6m");

        site.changesRow("assets", "t1", "source: t9");
        site.receives("t", "t9", "celsius: -11");
        site.waits("4m");

        assertThat(told(site)).containsExactly("warm f1 raised");
    }

    @Test
    void aBatteryReportIsNoReadingThoughItGetsTheLimit() {
        var site = Site.with(ASSETS, PRODUCTS, WARM + ", for: 1m");
        site.receives("t", "t1", "celsius: -10");
        site.receives("t", "t1", "battery: 80");
        site.waits("1m");

        assertThat(site.composites().get(0).steps().get("reading").get(0).data().names())
                .doesNotContain("battery");
    }

    @Test
    void aColumnMovesAKeyInAndOutOfAFilter() {
        var site = Site.with(ASSETS, PRODUCTS, WARM + ", filter: 'building == \"north\"'");
        site.receives("t", "t1", "celsius: 9");
        site.receives("t", "t2", "celsius: 9");

        site.changesRow("assets", "t1", "building: south");
        site.changesRow("assets", "t2", "building: north");
        site.changesRow("assets", "t1", "building: north");

        assertThat(told(site)).containsExactly("warm t1 raised", "warm t1 cleared", "warm t2 raised", "warm t1 raised");
    }

    @Test
    void aSilenceWatchesRowsAsTheyComeAndGo() {
        var site =
                Site.with("name: quiet, type: t, silentFor: 1m, expect: {table: assets}, filter: has(product)", ASSETS);
        site.receives("t", "t1", "celsius: 1");
        site.waits("30s");
        site.changesRow("assets", "t3", "product: ice");
        site.restores();
        site.waits("45s");
        assertThat(told(site)).containsExactlyInAnyOrder("quiet t1 raised", "quiet t2 raised");

        site.changesRow("assets", "t1", null);
        site.waits("5m");

        assertThat(told(site)).endsWith("quiet t1 cleared", "quiet t3 raised").hasSize(4);
        assertThat(site.composites().get(2).columns()).containsEntry("building", "north");
    }

    @Test
    void aFreezerThatWasNeverHeardHasTheColumnsThatItsRowsAgreeOn() {
        var site = Site.with(
                ASSETS,
                PRODUCTS,
                "name: quiet, type: t, per: [freezer], silentFor: 1m, expect: {table: assets}, message: '{product} in {building}'");
        site.changesRow("assets", "t2", "shelf: 1");
        site.changesRow("assets", "t4", "freezer: f2, shelf: 2");
        site.waits("1m");

        assertThat(site.composites())
                .extracting(CompositeEvent::message)
                .containsExactly("ice in north", "dairy in south");
        assertThat(site.composites().get(1).columns())
                .containsOnly(entry("building", "south"), entry("product", "dairy"), entry("limit", 5.0));
        assertThat(site.composites().get(0).lookUp(FieldPath.parse("building"))).isEqualTo("north");
    }

    @Test
    void rulesOnCompositeEventsSeeTheColumnsButKeepTheirOwnState() {
        var site = Site.with(
                ASSETS,
                PRODUCTS,
                "kind: table, name: freezers, by: freezer, rows: [{freezer: f1, state: Ohio}]",
                WARM + ", per: [freezer]",
                "name: any, type: rule.warm, per: [building], when: 'state == \"raised\"'");

        site.receives("t", "t1", "celsius: 0");

        assertThat(told(site)).containsExactly("warm f1 raised", "any north raised");
    }

    @Test
    void derivedFieldsUseColumnsAndEachOtherAndFollowAChange() {
        var site = Site.with(
                "kind: derived, name: a, type: t, fields: {hot: excess > 0}",
                "kind: derived, name: b, type: t, fields: {excess: celsius - limit, celsius: 'celsius + default(offset, 0)'}",
                ASSETS,
                PRODUCTS,
                "name: warm, type: t, when: hot, message: '{excess} at {celsius}'");
        site.receives("t", "t2", "celsius: 4.5");
        site.receives("t", "t2", "battery: 80");
        site.restores();

        site.changesRow("assets", "t2", "offset: 0.7");

        assertThat(site.composites()).extracting(CompositeEvent::message).containsExactly("0.2 at 5.2");
    }

    @Test
    void aDerivedFieldFollowsTheSitesZone() {
        var site = Site.with(
                "kind: derived, name: a, type: t, fields: {h: hour(time)}", "name: r, type: t, when: h == 11");
        site.receives("t", "s", "x: 1");

        site.registers("kind: site, name: farm, zone: Europe/Madrid");

        assertThat(told(site)).containsExactly("r s raised");
    }

    @Test
    void explainNamesAColumnsTableOrTheRowThatIsMissing() {
        var site = Site.with(ASSETS, PRODUCTS, WARM);
        site.receives("t", "t1", "celsius: -20");
        site.receives("t", "T2", "celsius: 0");
        site.receives("t", "d1", "celsius: 0");

        assertThat(site.why("warm", "t1")).contains("limit is -18 from table products, row ice");
        assertThat(site.explain("warm", "t1").comparisons().get(0).origins())
                .containsOnly(entry("limit", "table products, row ice"));
        assertThat(site.why("warm", "T2")).contains("the table 'assets' has no row 'T2'; did you mean 't2'?");
        assertThat(site.why("warm", "d1")).contains("the row 'd1' of the table 'assets' has no product");
    }

    @Test
    void aMisspeltColumnGetsASuggestionBeforeAndAfterEventsArrive() {
        var site = Site.with(ASSETS, PRODUCTS, WARM, "name: typo, type: t, when: celsius > limt");
        assertThat(site.explain("typo", null).warnings())
                .singleElement()
                .asString()
                .endsWith("did you mean 'limit', of the table 'products'?");

        site.receives("t", "t1", "celsius: -20");

        assertThat(site.explain("typo", null).warnings())
                .singleElement()
                .asString()
                .contains("did you mean 'limit'");
        assertThat(site.explain("warm", null).warnings()).isEmpty();
    }

    @Test
    void fiftyThousandRowsAndTheirSensorsFitTheDefaultBudget() {
        var rows = new TableRows.Builder("source");
        IntStream.range(0, 50_000)
                .forEach(i -> rows.add(Map.of("source", "sensor-" + i, "freezer", "f" + i, "product", "ice")));
        var site = Site.with(PRODUCTS, WARM, "name: quiet, type: t, silentFor: 1h, expect: {table: assets}");
        site.applies(LogRecord.DefinitionChange.put(
                "z", TableDefinition.toFill("assets", null, null).withRows(rows.build())));
        Fields cold = Fields.of(Map.of("celsius", -20.0));
        site.receives(
                true,
                IntStream.range(0, 50_000)
                        .mapToObj(i -> new Reading(null, "t", "sensor-" + i, null, cold))
                        .toArray(Reading[]::new));

        site.changesRow("assets", "sensor-7", "product: null, limit: -30");

        assertThat(told(site)).containsExactly("warm sensor-7 raised");
        assertThat(site.status("quiet").keys()).isEqualTo(50_000);
        assertThat(site.troubles()).isEmpty();
    }

    private static List<String> told(Site site) {
        return site.composites().stream()
                .map(event -> event.rule() + " " + event.key() + " " + Node.spelling(event.state()))
                .toList();
    }
}
