package io.meerkat.standalone.definitions;

import static io.meerkat.engine.rule.ValueText.count;

import io.meerkat.formats.definition.MaskedDefinitions;
import io.meerkat.formats.text.Errors;
import io.meerkat.messages.catalog.Catalog;
import io.meerkat.messages.catalog.Outcome;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.DefinitionId;
import io.meerkat.model.definition.Dependencies;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.RouteDefinition;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.standalone.cli.CommandFailedException;
import io.meerkat.standalone.cli.RegistrationPlan;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.remote.ApiRequest;
import io.meerkat.standalone.remote.RetryDelays;
import io.meerkat.standalone.remote.SiteClient;
import io.meerkat.standalone.remote.SiteException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Brings one site's definitions in line with the files, or says what that would do. */
final class SiteUpdate {
    /** What {@code apply} was asked for. With {@code mustTry}, it fails if the site cannot say what the changes would do. */
    record Options(boolean dryRun, boolean diff, boolean prune, boolean force, boolean mustTry) {}

    private final SiteClient site;
    private final List<Definition> definitions;
    private final Options options;
    private final boolean dryRun;
    private final Terminal terminal;
    private final Catalog catalog = new Catalog();
    private final Set<ApplyCommand.Finding> findings = EnumSet.noneOf(ApplyCommand.Finding.class);
    private DryRun tried = DryRun.NONE;

    SiteUpdate(SiteClient site, List<Definition> definitions, Options options, Terminal terminal) {
        this.site = site;
        this.definitions = definitions;
        this.options = options;
        this.dryRun = options.dryRun();
        this.terminal = terminal;
    }

    /** Everything is checked before anything is changed, and deletions come last. */
    Set<ApplyCommand.Finding> run(ChangePrinter changes) {
        // This also shows that every service which is needed is there.
        kindsToRead().forEach(kind -> site.copy(kind, catalog));
        Pruning pruning = Pruning.of(options.prune() ? catalog.definitions() : List.of(), definitions);
        if (dryRun) {
            definitions.forEach(this::ignoreMaskedValues);
        }
        List<RegistrationPlan.Step> steps =
                RegistrationPlan.simulate(definitions, catalog).steps();
        var deletion = new Deletion(pruning.toDelete(), catalog);
        if (options.prune() && !options.force()) {
            pruning.refuseIfSweeping();
            deletion.checkUnused("Nothing was changed. Put those back in the files, or use --force");
        }
        if (dryRun) {
            List<Definition> writes = steps.stream()
                    .filter(step -> step.outcome().isChange())
                    .map(RegistrationPlan.Step::definition)
                    .toList();
            tried = options.mustTry()
                    ? new RetryDelays(terminal).retry(() -> DryRun.require(site, writes, deletion.definitions()))
                    : DryRun.at(site, writes, deletion.definitions());
        }
        try {
            for (int done = 0; done < steps.size(); done++) {
                RegistrationPlan.Step step = steps.get(done);
                try {
                    changes.add(noted(dryRun ? predict(step) : register(step)), diffOf(step));
                } catch (SiteException e) {
                    throw stopped(e, step, done, steps.size());
                }
            }
            for (Definition gone : deletion.definitions()) {
                changes.add(
                        noted(dryRun ? deletion.predict(gone, tried) : deletion.carryOut(gone, site, terminal)),
                        options.diff() ? DefinitionDiff.of(DefinitionId.of(gone), gone.document(), null) : List.of());
            }
        } finally {
            changes.flush();
        }
        for (String warning : tried.warnings()) {
            terminal.warn(warning);
            findings.add(ApplyCommand.Finding.WARNING);
        }
        noteSpared(pruning.spared());
        return findings;
    }

    private ChangePrinter.Change noted(ChangePrinter.Change change) {
        if (!change.result().equals("same")) {
            findings.add(ApplyCommand.Finding.CHANGE);
        }
        if (change.result().equals("deleted") || change.detail() != null) {
            findings.add(ApplyCommand.Finding.EFFECT);
        }
        if (!change.warnings().isEmpty()) {
            findings.add(ApplyCommand.Finding.WARNING);
        }
        return change;
    }

    private void noteSpared(List<DefinitionId> spared) {
        for (Kind kind : Kind.values()) {
            List<String> names = spared.stream()
                    .filter(name -> name.kind() == kind)
                    .map(DefinitionId::name)
                    .toList();
            if (!names.isEmpty()) {
                findings.add(ApplyCommand.Finding.CHANGE);
                terminal.note("The files have no " + kind.plural() + ", so those of the site were not pruned: "
                        + Errors.list(names) + ".");
            }
        }
    }

    private List<String> diffOf(RegistrationPlan.Step step) {
        if (!options.diff() || !step.outcome().isChange()) {
            return List.of();
        }
        Map<String, @Nullable Object> after = step.definition().document();
        Map<String, @Nullable Object> before = step.outcome() instanceof Outcome.Changed changed
                ? changed.before().definition().document()
                : null;
        // Against a masked definition, every hidden value would otherwise seem to differ.
        return DefinitionDiff.of(
                DefinitionId.of(step.definition()),
                before,
                before != null && hasHiddenParts(before) ? MaskedDefinitions.mask(after) : after);
    }

    private static boolean hasHiddenParts(Map<String, @Nullable Object> served) {
        return MaskedDefinitions.isMasked(served) || MaskedDefinitions.hidesComments(served);
    }

    /**
     * Only a dry run reads the kinds that the definitions refer to. Otherwise the decider warns of what a rule lacks,
     * so rules can be applied while other services are down.
     */
    private Set<Kind> kindsToRead() {
        if (options.prune()) {
            return EnumSet.allOf(Kind.class);
        }
        Set<Kind> kinds = EnumSet.noneOf(Kind.class);
        for (Definition definition : definitions) {
            kinds.add(definition.kind());
            if (dryRun) {
                kinds.add(Kind.SITE);
                Dependencies.named(definition).forEach(need -> kinds.add(need.kind()));
            }
        }
        return kinds;
    }

    /** The read token gets masked definitions. One that differs only in being masked is taken to be the same. */
    private void ignoreMaskedValues(Definition definition) {
        Registered served = catalog.find(definition.kind(), definition.name()).orElse(null);
        if (served != null
                && hasHiddenParts(served.definition().document())
                && served.definition().document().equals(MaskedDefinitions.mask(definition.document()))) {
            catalog.restore(new Registered(definition, served.version(), served.revision(), served.incarnation()));
            String hidden = MaskedDefinitions.isMasked(served.definition().document()) ? "masked values" : "comments";
            terminal.warn(
                    DefinitionId.of(definition) + ": its " + hidden + " were not compared; that takes the admin token");
        }
    }

    private ChangePrinter.Change predict(RegistrationPlan.Step step) {
        Definition definition = step.definition();
        Registered now = catalog.find(definition.kind(), definition.name()).orElseThrow();
        return change(
                step,
                now.version(),
                tried.effects().get(DefinitionId.of(definition)),
                RegistrationPlan.warnings(definition, catalog));
    }

    private ChangePrinter.Change register(RegistrationPlan.Step step) {
        Definition definition = step.definition();
        ApiRequest put = ApiRequest.of(
                "PUT", ApiRequest.routeOf(definition.kind(), definition.name()), Json.write(definition.document()));
        Node answer = new RetryDelays(terminal).retry(() -> site.call(put));
        List<String> warnings = new ArrayList<>(answer.get("warnings").items(Node::text));
        if (definition instanceof RouteDefinition) {
            checkAtDecider(definition).stream()
                    .filter(warning -> !warnings.contains(warning))
                    .forEach(warnings::add);
        } else if (!(definition instanceof RuleDefinition)) {
            warnings.addAll(RegistrationPlan.missing(definition, catalog));
        }
        Node change = answer.get("change");
        // Without counts, the decider had not got to the change, and its answer says so.
        boolean hadEffect = change.isPresent()
                && step.outcome().isChange()
                && (change.get("state").text().equals("reset")
                        || Stream.of("cleared", "raised")
                                .anyMatch(count -> change.get(count).orElse(true, given -> given.number() > 0)));
        if (hadEffect) {
            // A model's losses are among its warnings too.
            warnings.removeIf(change.get("detail").text()::contains);
        }
        return change(step, answer.get("version").integer(0, Integer.MAX_VALUE), hadEffect ? change : null, warnings);
    }

    /** The producer owns routes, but only a decider knows the rules and fields that they name. */
    private List<String> checkAtDecider(Definition route) {
        try {
            return site.call(ApiRequest.of("POST", "/checks", Json.write(route.document())))
                    .get("warnings")
                    .items(warning -> warning.text()
                            .replace("route '" + route.name() + "': ", "")
                            .replaceFirst(" \\(line \\d+\\)$", ""));
        } catch (SiteException e) {
            return List.of("its rules and fields were not checked: " + e.getMessage());
        }
    }

    /** Compares versions, because the site answers "same" to a retry of a request that did change the definition. */
    private ChangePrinter.Change change(
            RegistrationPlan.Step step, int version, @Nullable Node effect, List<String> warnings) {
        Definition definition = step.definition();
        DefinitionId name = DefinitionId.of(definition);
        if (effect != null) {
            String result = step.outcome() instanceof Outcome.Created ? "new" : "changed";
            return new ChangePrinter.Change(
                    name,
                    result,
                    version,
                    effect.get("state").text(),
                    effect.get("detail").text(),
                    warnings);
        }
        if (step.outcome() instanceof Outcome.Created) {
            return new ChangePrinter.Change(name, "new", version, null, null, warnings);
        }
        if (step.outcome() instanceof Outcome.Unchanged same && same.now().version() == version) {
            return new ChangePrinter.Change(name, "same", version, null, null, warnings);
        }
        String loss = step.loss(dryRun ? "would be" : "were").orElse(null);
        String state = null;
        // If the plan saw no change, somebody else has made one meanwhile, whose effect is not known here.
        if (step.outcome() instanceof Outcome.Changed changed
                && (name.kind() == Kind.RULE || name.kind() == Kind.MODEL)) {
            boolean wasOff = changed.before().definition() instanceof RuleDefinition rule && !rule.enabled();
            state = loss != null ? "reset" : wasOff ? "new" : "kept";
        }
        return new ChangePrinter.Change(name, "changed", version, state, loss, warnings);
    }

    private static CommandFailedException stopped(SiteException cause, RegistrationPlan.Step step, int done, int all) {
        if (done == 0 && cause.reason() == SiteException.Reason.REFUSED && !cause.blamesInput()) {
            return cause;
        }
        String doubt = cause.reason() == SiteException.Reason.REFUSED ? "" : " This one may yet take effect.";
        return new CommandFailedException(
                DefinitionId.of(step.definition()) + ": " + cause.getMessage() + "\n" + done + " of "
                        + count(all, "definition") + " had been registered." + doubt
                        + " It is safe to apply them again.",
                cause);
    }
}
