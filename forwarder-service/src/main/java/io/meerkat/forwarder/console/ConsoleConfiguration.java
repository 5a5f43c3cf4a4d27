package io.meerkat.forwarder.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.UUID;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.io.ClassPathResource;
import org.springframework.http.CacheControl;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.web.servlet.config.annotation.ResourceHandlerRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.function.RequestPredicates;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.function.support.RouterFunctionMapping;

@Configuration(proxyBeanMethods = false)
class ConsoleConfiguration implements WebMvcConfigurer {
    /**
     * Should some text ever be taken for markup, it could neither run nor send the token anywhere. Style attributes are
     * allowed because a browser adds them itself as text is edited.
     */
    private static final String POLICY =
            "default-src 'none'; script-src 'self' 'nonce-{nonce}'; style-src 'self' 'nonce-{nonce}';"
                    + " style-src-attr 'unsafe-inline'; img-src 'self';"
                    + " connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'";

    @Override
    public void addResourceHandlers(ResourceHandlerRegistry resources) {
        // A jar's files bear one time in every release, so a browser could not tell that its copy is old.
        resources
                .addResourceHandler("/console/**")
                .addResourceLocations("classpath:/console/")
                .setCacheControl(CacheControl.noStore())
                .setUseLastModified(false);
    }

    /** Spring's own mapping for router functions comes before the controllers, where every post would pay for it. */
    @Bean
    RouterFunctionMapping consolePage() {
        var mapping = new RouterFunctionMapping(RouterFunctions.route(
                RequestPredicates.methods(HttpMethod.GET, HttpMethod.HEAD).and(RequestPredicates.path("/")),
                request -> page()));
        mapping.setOrder(1);
        return mapping;
    }

    /** An import map cannot be a file of its own, so the policy admits it by a nonce. */
    private static ServerResponse page() throws IOException {
        String nonce = UUID.randomUUID().toString();
        String page = new ClassPathResource("console/index.html").getContentAsString(UTF_8);
        return ServerResponse.ok()
                .contentType(new MediaType(MediaType.TEXT_HTML, UTF_8))
                .cacheControl(CacheControl.noStore())
                .header("Content-Security-Policy", POLICY.replace("{nonce}", nonce))
                .body(page.replace("{nonce}", nonce));
    }
}
