package io.meerkat.system.architecture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchRule;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Meerkat keeps every rule, and each rule catches the classes under {@code broken} that were written to break it. */
class ArchitectureTest {
    private static final String ROOT = "io.meerkat";
    private static final String BROKEN_ROOT = ArchitectureTest.class.getPackageName() + ".broken";

    private static final JavaClasses MEERKAT = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/") && !location.contains("-tests.jar"))
            .importPackages(ROOT);
    private static final JavaClasses BROKEN = new ClassFileImporter().importPackages(BROKEN_ROOT);

    static Stream<Arguments> rules() {
        return Stream.of(
                rule("no Spring or broker", Rules::theCoreUsesOnlyTheJdkAndParsers, "spring", "rabbit", "bus"),
                rule("no clock", Rules::theCoreReadsNoClock, "millis", "today", "clockByReference", "localZone"),
                rule("no unseeded randomness", Rules::theCoreSeedsItsRandomness, "unseeded", "uuid", "shuffled"),
                rule("no threads", Rules::theCoreHasNoThreads, "thread", "future", "parallel"),
                rule("storage stands alone", Rules::storageUsesOnlyTheJdkAndLogging, "framework", "service"),
                rule("modules apart", Rules::eachModuleUsesOnlyThoseThatItMay, "fromService", "fromLibrary", "upwards"),
                rule("Spring only on top", Rules::onlyTheServicesAndTheirWiringUseSpring, "framework", "spring"),
                rule(
                        "public interfaces",
                        Rules::librariesAreUsedThroughTheirPublicInterfaces,
                        "reflection",
                        "databaseInsides"),
                rule("no cycles", Rules::packagesAreFreeOfCycles, "upwards", "downwards"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("rules")
    void meerkatKeepsTheRule(Function<Rules, ArchRule> rule) {
        rule.apply(new Rules(ROOT)).check(MEERKAT);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("rules")
    void theRuleCatchesWhatBreaksIt(Function<Rules, ArchRule> rule, List<String> culprits) {
        String report = rule.apply(new Rules(BROKEN_ROOT))
                .evaluate(BROKEN)
                .getFailureReport()
                .toString();

        assertThat(report)
                .contains(culprits.stream().map(method -> "." + method + "()>").toList());
    }

    @Test
    void theRulesSeeEveryModuleAndKnowItsPlace() {
        assertThat(MEERKAT.stream()
                        .map(type ->
                                type.getPackageName().replaceFirst("^io\\.meerkat\\.((connectors\\.)?\\w+).*", "$1"))
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(Rules.MAY_USE.keySet().stream(), Stream.of("standalone"))
                                .toList());
    }

    @Test
    void noTwoClassesHaveTheSameName() {
        assertThat(MEERKAT.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    private static Arguments rule(String name, Function<Rules, ArchRule> rule, String... culprits) {
        return arguments(named(name, rule), List.of(culprits));
    }
}
