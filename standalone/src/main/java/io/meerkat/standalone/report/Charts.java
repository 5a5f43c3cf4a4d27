package io.meerkat.standalone.report;

import io.meerkat.backtest.Backtest;
import io.meerkat.engine.context.Thresholds;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.event.CompositeEvent.State;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Reading;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Chooses the keys to chart, and fills their charts from the journal. */
final class Charts implements BacktestRecording.Listener {
    static final int MOST = 24;

    private static final int MOST_OF_A_RULE = 6;

    /** Quiet keys make up this number, since a chart also shows why a rule did not fire. */
    private static final int FEWEST_OF_A_RULE = 2;

    private final Map<String, Gallery> galleries = new HashMap<>();
    private final Thresholds thresholds = new Thresholds();
    private final TimeAxis period;
    private final int fewest;

    private record Gallery(
            RuleDefinition rule, Set<String> types, List<ChartedField> subjects, Map<String, Chart> charts) {}

    /** For up to {@link #MOST} rules. */
    Charts(List<Findings> rules, List<ModelDefinition> models, TimeAxis period) {
        int most = Math.min(MOST_OF_A_RULE, MOST / rules.size());
        this.period = period;
        this.fewest = Math.min(FEWEST_OF_A_RULE, most);
        models.forEach(model -> thresholds.define(new Registered(model, 1, model.name(), model.name())));
        for (Findings findings : rules) {
            RuleDefinition rule = findings.rule;
            var gallery = new Gallery(rule, rule.types(), ChartedField.of(rule), new LinkedHashMap<>());
            findings.busiest(most).forEach(key -> open(gallery, key.getKey()));
            galleries.put(rule.name(), gallery);
        }
    }

    Collection<Chart> of(RuleDefinition rule) {
        return Objects.requireNonNull(galleries.get(rule.name())).charts().values();
    }

    @Override
    public void onReading(Reading reading) {
        Event event = Backtest.asEvent(reading, 0);
        for (Gallery gallery : galleries.values()) {
            String id = gallery.types().contains(event.type())
                    ? gallery.rule().per().keyOf(event)
                    : null;
            if (id != null) {
                String key = Findings.shorten(gallery.rule().per().display(id));
                if (gallery.charts().size() < fewest) {
                    open(gallery, key);
                }
                Chart chart = gallery.charts().get(key);
                if (chart != null) {
                    chart.add(event, thresholds);
                }
            }
        }
    }

    @Override
    public void onComposite(String rule, String key, State state, long time) {
        Gallery gallery = galleries.get(rule);
        Chart chart = gallery == null ? null : gallery.charts().get(key);
        if (chart != null) {
            chart.mark(state, time);
        }
    }

    @Override
    public void onThresholds(LogRecord.Thresholds update) {
        thresholds.apply(update);
    }

    private void open(Gallery gallery, String key) {
        gallery.charts().computeIfAbsent(key, unused -> new Chart(key, gallery.subjects(), period));
    }
}
