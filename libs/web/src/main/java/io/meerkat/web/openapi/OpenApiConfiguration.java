package io.meerkat.web.openapi;

import java.util.stream.Stream;
import org.springdoc.api.AbstractOpenApiResource;
import org.springdoc.core.converters.ModelConverterRegistrar;
import org.springdoc.webmvc.api.MultipleOpenApiResource;
import org.springdoc.webmvc.ui.SwaggerIndexTransformer;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Describes every service's routes, and serves the files that go with the description. */
@Configuration(proxyBeanMethods = false)
@Import({ApiDescription.class, RecordSchemas.class, ApiFileController.class})
public class OpenApiConfiguration {
    /** Most processes are never asked for a description, so what makes one is loaded only when it is needed. */
    @Bean
    static BeanFactoryPostProcessor describeOnDemand() {
        return beans -> {
            for (String name : beans.getBeanDefinitionNames()) {
                BeanDefinition bean = beans.getBeanDefinition(name);
                if (String.valueOf(bean.getFactoryBeanName()).startsWith("org.springdoc.")) {
                    bean.setLazyInit(true);
                }
            }
            Stream.of(ApiDescription.class, RecordSchemas.class)
                    .flatMap(type -> Stream.of(beans.getBeanNamesForType(type, true, false)))
                    .forEach(name -> beans.getBeanDefinition(name).setLazyInit(true));
            // Nothing refers to the registrar, whose creation puts the converters in force.
            String[] registrar = beans.getBeanNamesForType(ModelConverterRegistrar.class, true, false);
            Stream.of(AbstractOpenApiResource.class, MultipleOpenApiResource.class)
                    .flatMap(type -> Stream.of(beans.getBeanNamesForType(type, true, false)))
                    .forEach(name -> beans.getBeanDefinition(name).setDependsOn(registrar));
        };
    }

    /** Springdoc's own edits the script that {@link ApiFileController} replaces, and would load all of springdoc at the start. */
    @Bean
    static SwaggerIndexTransformer swaggerFilesAsTheyAre() {
        return (request, resource, chain) -> chain.transform(request, resource);
    }
}
