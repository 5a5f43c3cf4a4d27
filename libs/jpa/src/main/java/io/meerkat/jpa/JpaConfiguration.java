package io.meerkat.jpa;

import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.PropertySource;

/**
 * A service imports this to use the entities and repositories under its package. Services in one process share one
 * {@code EntityManagerFactory}.
 *
 * <p>Hibernate takes seconds to start, and does so in the background. So inject a repository with {@code @Lazy}, and use
 * plain JDBC for whatever a service needs in order to start.
 */
@Configuration(proxyBeanMethods = false)
@PropertySource("classpath:io/meerkat/jpa/jpa.properties")
public class JpaConfiguration {}
