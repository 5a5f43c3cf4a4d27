package io.meerkat.web.openapi;

import io.meerkat.model.value.Node;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.tags.Tag;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The sections in which Swagger UI shows the routes, which OpenAPI calls tags. The examples tell one story across all
 * five services, so both the sections and their routes are listed here in the order of that story.
 */
enum ApiSection {
    ACTIONS("What to do when a rule fires. The story starts with a fan for a warm freezer.", routesOf("Action")),
    RULES(
            "What to watch for. One rule looks after the freezers, and one after a road.",
            routesOf("Rule") + " rollBackRule"),
    ROUTES("Who is told of alarms, and who is told next if nobody answers.", routesOf("Route")),
    SINKS("Where a complete, ordered copy of the composite events goes.", routesOf("Sink")),
    EVENTS(
            "Readings from sensors. Two freezers report that they are too warm.",
            "sendEvents askToSendEvents listRejectedMessages"),
    ALARMS(
            "What is wrong now, and how to quieten it.",
            "listAlarms getAlarm countAlarms listAlarmIds listAlarmGroups acknowledgeAlarm acknowledgeAlarms muteRule"
                    + " setMute listMutes unmuteRule endMute retireKey"),
    COMPOSITES("The history of what rules have found.", "listComposites getComposite followComposites"),
    EXECUTIONS(
            "What actions did, call by call, and how to start or stop one by hand.",
            "listExecutions listFailedActions runAction cancelExecution"),
    DELIVERIES(
            "How far a sink has got, and what to do when its target refuses.",
            "listSinkStatuses getSinkStatus skipComposite listDeadLetters resendDeadLetters discardDeadLetters"),
    MODELS(
            "Thresholds that are learned from readings. The story moves on to the road.",
            routesOf("Model") + " uploadHistory retrainModel listSamples listPastFits"),
    THRESHOLDS(
            "What a model has learned, and how to overrule it.",
            "listThresholds putInThresholds pinThresholds listThresholdVersions rollBackThresholds unpinThresholds listRejectedThresholds"),
    INPUTS(
            "Readings in other people's formats, posted or subscribed to.",
            routesOf("Input")
                    + " guessInput tryInput tryRegisteredInput sendThroughInput askToSendThroughInput getSubscriptionStatus"
                    + " getArrivals listInputActivity"),
    TABLES(
            "What the devices are attached to, and fields that are computed for each event.",
            routesOf("Table") + " putRows listRows getRowsAsCsv getRow putRow editRow deleteRow listRowDifferences "
                    + routesOf("Derived")),
    EXPLANATIONS(
            "What a rule is doing, and why it has or has not fired.",
            "explainRule listLimits getRuleStatus listRuns getAutomaton followSignals listThresholdsInUse listBaselines"),
    SOURCES(
            "The devices that have been heard.",
            "listSources listUnlistedSources listReadings exportReadings exportReadingsAsCsv retireSource"),
    BACKTESTS("Definitions tried out, with no side effects.", "checkDefinitions tryChanges runBacktest"),
    SITE(
            "The site's time zone and holidays, its replicas, the budget for state, and backups.",
            routesOf("Site") + " getCluster getBudget putBudget takeBackup"),
    AUDIT(
            "Who you are, who has done what, and what became of each alarm.",
            "getCaller listAuditEntries listExcursions getExcursionCoverage"),
    DELETING(
            "Removing a definition of any kind, which ends the story.",
            "deleteRoute deleteAction deleteRule deleteSink deleteModel deleteInput deleteTable deleteDerived deleteSite");

    /** The extension by which the page sorts tags and operations. */
    private static final String ORDER = "x-order";

    private static final int MOST_ROUTES = 100;

    private final String description;
    private final String operationIds;

    ApiSection(String description, String operationIds) {
        this.description = description;
        this.operationIds = operationIds;
    }

    /** Puts each operation in its section, and returns the sections that have any. */
    static List<Tag> arrange(List<Operation> operations) {
        List<Tag> tags = new ArrayList<>();
        for (ApiSection section : values()) {
            List<String> ids = List.of(section.operationIds.split(" "));
            List<Operation> own = operations.stream()
                    .filter(operation -> ids.contains(operation.getOperationId()))
                    .toList();
            int start = MOST_ROUTES * (List.of(values()).indexOf(section) + 1);
            for (Operation operation : own) {
                operation.setTags(List.of(Node.spelling(section)));
                operation.addExtension(ORDER, start + ids.indexOf(operation.getOperationId()));
            }
            if (!own.isEmpty()) {
                tags.add(new Tag()
                        .name(Node.spelling(section))
                        .description(section.description)
                        .extensions(Map.of(ORDER, start)));
            }
        }
        return tags;
    }

    /** The routes that every kind of definition has, but for the one that deletes. */
    private static String routesOf(String kind) {
        return "put% post% list%s get% list%Versions list%Timeline get%Version".replace("%", kind);
    }
}
