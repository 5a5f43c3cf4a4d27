package io.meerkat.receiver.events;

import io.meerkat.web.RequestResolver;
import java.util.List;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Reads a post's query directly, since Spring's binding of two defaults would cost as much as reading its event. */
@Configuration(proxyBeanMethods = false)
class PostsConfiguration implements WebMvcConfigurer {
    @Override
    public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
        resolvers.add(new RequestResolver(PostOptions.class, PostOptions::of));
    }
}
