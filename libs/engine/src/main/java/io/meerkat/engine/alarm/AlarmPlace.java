package io.meerkat.engine.alarm;

import io.meerkat.model.event.Severities;

/** Where an alarm stands in either {@link AlarmOrder}. A list can go on from there after the alarm has cleared. */
public record AlarmPlace(int severityRank, long raisedAt, String id) {
    public static AlarmPlace of(Alarm alarm) {
        return new AlarmPlace(
                Severities.rank(alarm.severity()), alarm.raisedAt().toEpochMilli(), alarm.id());
    }
}
