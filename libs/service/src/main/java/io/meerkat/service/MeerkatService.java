package io.meerkat.service;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Configuration;

/**
 * Marks a service's one public configuration class, {@code io.meerkat.NAME.NameService}. Components
 * and {@code @ConfigurationProperties} in and under its package are found, and these beans can be
 * injected:
 *
 * <ul>
 *   <li>{@link io.meerkat.replication.following.Publisher} and {@link io.meerkat.replication.following.Followers}
 *   <li>{@link io.meerkat.service.database.Database} and {@link io.meerkat.service.database.Bookmarks}; tables come from a
 *       {@link io.meerkat.service.database.Schema} bean
 *   <li>{@link io.meerkat.replication.definitions.Definitions}, with routes from
 *       {@link io.meerkat.service.definitions.DefinitionController}
 *   <li>{@link io.meerkat.replication.trouble.TroubleReporter}, for Meerkat's own alarms
 *   <li>{@link io.meerkat.web.EventStreams} and {@link io.meerkat.service.settings.Settings}
 * </ul>
 *
 * <p>A route takes its body as a {@link io.meerkat.web.Body} and its page as a
 * {@link io.meerkat.web.Paging}. It fails by throwing {@link io.meerkat.model.BadInputException} or
 * {@link io.meerkat.web.ApiException}. It answers with a record. The Javadoc of the method and of
 * the record is their text in the OpenAPI document.
 *
 * <p>Standalone, all services share one context and one database. So begin the names of {@code @Bean} methods, tables
 * and followers with the service's name, and inject a
 * type that every service has (such as {@code Definitions}) with a {@code @Qualifier}. Scanned components are named by
 * their full class names and cannot collide.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Configuration(proxyBeanMethods = false)
@ComponentScan
@ConfigurationPropertiesScan
@AutoConfigurationPackage
public @interface MeerkatService {}
