package io.meerkat.receiver.events;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Counts the posts that were turned away through no fault of their own. Spring's meter has no series until the first. */
@Component
final class RefusedPosts implements WebMvcConfigurer, HandlerInterceptor {
    private static final int BUSY = 429;
    private static final int UNAVAILABLE = 503;

    private final Counter busy;
    private final Counter unavailable;

    RefusedPosts(MeterRegistry meters) {
        busy = counter(BUSY, meters);
        unavailable = counter(UNAVAILABLE, meters);
    }

    private static Counter counter(int status, MeterRegistry meters) {
        return Counter.builder("meerkat.receiver.posts.refused")
                .description("Posts of events whose senders were told to try again")
                .tag("status", Integer.toString(status))
                .register(meters);
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this);
    }

    @Override
    public void afterCompletion(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable Exception failure) {
        int status = response.getStatus();
        if ((status == BUSY || status == UNAVAILABLE)
                && handler instanceof HandlerMethod route
                && route.getBeanType() == EventController.class) {
            (status == BUSY ? busy : unavailable).increment();
        }
    }
}
