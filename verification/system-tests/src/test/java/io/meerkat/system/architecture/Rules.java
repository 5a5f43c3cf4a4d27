package io.meerkat.system.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.lang.CompositeArchRule;
import java.util.List;
import java.util.regex.Pattern;

/** The rules of the layout, for the modules under a root package. */
record Rules(String root) {
    static final List<String> CORE = List.of("model", "engine", "learning", "formats");
    static final List<String> SERVICES = List.of("receiver", "decider", "producer", "forwarder", "clustering");

    /** Naming what is allowed also keeps out the frameworks and broker clients that nobody has thought of. */
    ArchRule theCoreUsesOnlyTheJdkAndParsers() {
        return classes()
                .that()
                .resideInAnyPackage(packages(CORE))
                .should()
                .onlyDependOnClassesThat(resideInAnyPackage(packages(CORE))
                        .or(resideInAnyPackage(
                                "java..",
                                "javax.xml..",
                                "org.jspecify..",
                                "tools.jackson..",
                                "com.fasterxml.jackson.annotation..",
                                "org.snakeyaml.engine..",
                                "de.siegmar.fastcsv..")))
                .because("it must know nothing of Spring or brokers");
    }

    ArchRule theCoreReadsNoClock() {
        return theCoreNeverUses(
                "a wall clock or the machine's time zone",
                "java.lang.System.(currentTimeMillis|nanoTime)\\(.*",
                "java.time.(Clock|InstantSource)\\..*",
                "java.time.*\\.(now|dateNow|systemDefault)\\(.*",
                "java.util.Date.<init>\\(\\)",
                "java.util.(Gregorian)?Calendar\\..*",
                "java.util.TimeZone.getDefault\\(\\)");
    }

    ArchRule theCoreSeedsItsRandomness() {
        return theCoreNeverUses(
                "unseeded randomness",
                "java.util.(Splittable)?Random.<init>\\(\\)",
                "java.lang.(Strict)?Math.random\\(\\)",
                "java.util.UUID.randomUUID\\(\\)",
                "java.util.Collections.shuffle\\(java.util.List\\)",
                "java.util.random.*\\.(getDefault|of|create)\\((java.lang.String)?\\)",
                "java.(security.Secure|util.concurrent.ThreadLocal)Random\\..*");
    }

    ArchRule theCoreHasNoThreads() {
        return theCoreNeverUses(
                "threads",
                "java.lang.(Inheritable)?Thread\\w*[.$].*",
                "java.util.concurrent\\..*",
                "java.util.Timer\\..*",
                "java\\..*\\.parallel\\w*\\(.*",
                "java.lang.Object.(wait|notify|notifyAll)\\(.*");
    }

    ArchRule storageUsesOnlyTheJdkAndLogging() {
        return classes()
                .that()
                .resideInAPackage(root + ".storage..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(root + ".storage..", "java..", "org.jspecify..", "org.slf4j..")
                .because("the bus and every service build on it");
    }

    /** Holds for libraries too, which could otherwise join two services. */
    ArchRule onlyStandaloneDependsOnAService() {
        return CompositeArchRule.of(SERVICES.stream()
                .map(service -> noClasses()
                        .that()
                        .resideOutsideOfPackages(packages(List.of(service, "standalone")))
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(packages(List.of(service)))
                        .because("services talk only through the bus"))
                .toList());
    }

    ArchRule nothingDependsOnStandalone() {
        return noClasses()
                .that()
                .resideOutsideOfPackage(root + ".standalone..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(root + ".standalone..");
    }

    ArchRule packagesAreFreeOfCycles() {
        return slices().matching(root + ".(**)").should().beFreeOfCycles();
    }

    /** Looks at calls, constructors, method references and fields, by their full names with parameter types. */
    private ArchRule theCoreNeverUses(String what, String... members) {
        Pattern forbidden = Pattern.compile(String.join("|", members));
        return noClasses()
                .that()
                .resideInAnyPackage(packages(CORE))
                .should()
                .accessTargetWhere(describe(
                        "the target is " + what,
                        access -> forbidden
                                .matcher(access.getTarget().getFullName())
                                .matches()))
                .because("every replica must reach the same result from the same log");
    }

    private String[] packages(List<String> modules) {
        return modules.stream().map(module -> root + "." + module + "..").toArray(String[]::new);
    }
}
