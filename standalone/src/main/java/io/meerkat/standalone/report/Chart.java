package io.meerkat.standalone.report;

import io.meerkat.engine.context.Thresholds;
import io.meerkat.model.event.CompositeEvent.State;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.value.Values;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The readings of one key of one rule, and where the rule fired. */
final class Chart {
    static final int MOST_PANELS = 3;

    /** More than are shown, since some may turn out to hold text. */
    private static final int MOST_FOLLOWED = 8;

    /** One field's values, and the learned threshold that each of them met. */
    record Panel(ChartedField subject, ChartSeries values, ChartSeries learned) {
        Panel(ChartedField subject) {
            this(subject, new ChartSeries(), new ChartSeries());
        }
    }

    final String key;
    final BitSet arrivals = new BitSet();
    final BitSet hits = new BitSet();

    private final TimeAxis period;
    private final List<Panel> panels = new ArrayList<>();
    private final BitSet alarmed = new BitSet();
    private final Set<ChartSeries> numeric = new HashSet<>();
    private boolean choosesField;
    private int raisedAt = -1;
    private long events;

    Chart(String key, List<ChartedField> subjects, TimeAxis period) {
        this.key = key;
        this.period = period;
        subjects.stream().limit(MOST_FOLLOWED).forEach(subject -> panels.add(new Panel(subject)));
        this.choosesField = subjects.isEmpty();
    }

    void add(Event event, Thresholds thresholds) {
        int column = period.column(event.time());
        events++;
        arrivals.set(column);
        // A rule that reads no field, as for a silence, is shown beside the first number that the key sends.
        for (int slot = 0; choosesField && slot < event.data().names().size(); slot++) {
            if (event.data().valueAt(slot) instanceof Number) {
                String name = event.data().names().get(slot);
                panels.add(new Panel(new ChartedField(event.type(), new FieldPath(name, List.of(name)))));
                choosesField = false;
            }
        }
        for (Panel panel : panels) {
            ChartedField subject = panel.subject();
            if (subject.type().equals(event.type())) {
                Object value = subject.path().read(event);
                double number = Values.toNumber(value);
                panel.values().add(column, value instanceof Boolean on ? (on ? 1 : 0) : number);
                if (!Double.isNaN(number)) {
                    numeric.add(panel.values());
                }
                if (!subject.thresholds().isEmpty()) {
                    Expr.Threshold used = subject.thresholds().get(0);
                    panel.learned().add(column, thresholds.lookUp(used.model(), used.feature(), event, event.time()));
                }
            }
        }
    }

    void mark(State state, long time) {
        int column = period.column(time);
        if (state == State.MATCHED || state == State.RAISED) {
            hits.set(column);
        }
        if (state == State.RAISED && raisedAt < 0) {
            raisedAt = column;
        } else if (state == State.CLEARED && raisedAt >= 0) {
            alarmed.set(Math.min(raisedAt, column), column + 1);
            raisedAt = -1;
        }
    }

    long events() {
        return events;
    }

    /** The columns in which an alarm was active. */
    BitSet alarmed() {
        var columns = (BitSet) alarmed.clone();
        if (raisedAt >= 0) {
            columns.set(raisedAt, TimeAxis.COLUMNS);
        }
        return columns;
    }

    /** False for a field that was only ever true or false. */
    boolean hasNumbers(Panel panel) {
        return numeric.contains(panel.values());
    }

    /** Those that have something to draw. */
    List<Panel> panels() {
        return panels.stream()
                .filter(panel -> panel.values().all().getCount() > 0)
                .toList();
    }
}
