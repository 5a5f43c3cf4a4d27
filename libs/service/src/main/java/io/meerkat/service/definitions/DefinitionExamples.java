package io.meerkat.service.definitions;

import io.swagger.v3.oas.annotations.media.ExampleObject;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives the examples for one kind of definition, whose routes a controller inherits from {@link DefinitionController}.
 * The controller's own Javadoc says what the kind is.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface DefinitionExamples {
    /** A body in YAML without a name. */
    ExampleObject put();

    /** A body in YAML that names the definition. */
    ExampleObject post();

    /** Says what deleting one does. */
    String deletion();

    /** The names to delete at the end, if the examples register more than one. */
    String[] names() default {};
}
