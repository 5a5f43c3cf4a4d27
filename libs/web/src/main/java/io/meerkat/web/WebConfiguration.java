package io.meerkat.web;

import static java.util.Objects.requireNonNull;

import io.meerkat.model.value.Json;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import org.apache.catalina.core.StandardHost;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.jackson.autoconfigure.JsonMapperBuilderCustomizer;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.boot.tomcat.TomcatContextCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.http.MediaType;
import org.springframework.validation.Validator;
import org.springframework.web.accept.HeaderContentNegotiationStrategy;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.servlet.config.annotation.ContentNegotiationConfigurer;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Sets up Spring MVC for every service's routes. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(RequestLimits.class)
@Import({ProblemAdvice.class, EventStreams.class})
public class WebConfiguration implements WebMvcConfigurer {
    private final RequestLimits limits;

    WebConfiguration(RequestLimits limits) {
        this.limits = limits;
    }

    @Bean
    static JsonMapperBuilderCustomizer plainValues() {
        return mapper -> mapper.addModule(Json.module());
    }

    /** curl calls every body a form unless told otherwise, and Tomcat would use it up looking for parameters. */
    @Bean
    static TomcatConnectorCustomizer bodiesAreNeverForms() {
        return connector -> connector.setParseBodyMethods("");
    }

    @Bean
    static TomcatContextCustomizer everyErrorIsAProblem() {
        return context -> ((StandardHost) context.getParent()).setErrorReportValveClass(ProblemValve.class.getName());
    }

    /** Always answers in JSON. Spring picks a format after the route has run, so a 406 would hide a write that succeeded. */
    @Override
    public void configureContentNegotiation(ContentNegotiationConfigurer negotiation) {
        var asked = new HeaderContentNegotiationStrategy();
        negotiation.strategies(List.of(request -> {
            String path = requireNonNull(request.getNativeRequest(HttpServletRequest.class))
                    .getServletPath();
            return path.startsWith("/api/")
                    ? List.of(MediaType.APPLICATION_JSON, MediaType.ALL)
                    : asked.resolveMediaTypes(request);
        }));
    }

    /** Routes check their own input. Left to itself, Spring would start the Hibernate Validator that springdoc brings. */
    @Override
    public Validator getValidator() {
        return Validator.forType(Void.class, (nothing, errors) -> {});
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(new QueryCheck()).addPathPatterns("/api/**");
    }

    @Override
    public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
        var budget = BodyBudget.of(limits.forReaders());
        resolvers.add(new RequestResolver(Body.class, request -> {
            var body = new Body(request, limits, budget);
            RequestContextHolder.currentRequestAttributes()
                    .registerDestructionCallback(Body.class.getName(), body::release, RequestAttributes.SCOPE_REQUEST);
            return body;
        }));
        resolvers.add(new RequestResolver(
                Paging.class,
                request -> Paging.parse(request.getParameter(Paging.LIMIT), request.getParameter(Paging.CURSOR))));
    }
}
