package io.meerkat.jpa;

import static java.util.Objects.requireNonNull;

import jakarta.persistence.EntityManagerFactory;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.hibernate.cfg.BytecodeSettings;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.jpa.EntityManagerFactoryBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.PropertySource;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * A service imports this to use the entities and repositories under its package. Services in one process share one
 * {@code EntityManagerFactory}.
 *
 * <p>Hibernate takes seconds to start, so it starts in the background once the port is open, or at its first use if that is
 * sooner. Inject a repository with {@code @Lazy}, and use plain JDBC for whatever a service needs in order to start.
 *
 * <p>Write a query in SQL, or as a {@code Specification}. The first one in JPQL, which includes those that Spring Data derives
 * from a method's name, loads two parsers that then stay in memory.
 */
@Configuration(proxyBeanMethods = false)
@PropertySource("classpath:io/meerkat/jpa/jpa.properties")
public class JpaConfiguration {
    /**
     * Spring Boot's own bean is a {@code LocalContainerEntityManagerFactoryBean}. Spring creates one of those first of all, even if it
     * is lazy, and waits for Hibernate before it starts any service. So only the factory that it makes is a bean here.
     */
    @Bean
    EntityManagerFactory entityManagerFactory(
            EntityManagerFactoryBuilder builder, DataSource source, BeanFactory beans) {
        var factory = builder.dataSource(source)
                .packages(AutoConfigurationPackages.get(beans).toArray(String[]::new))
                .properties(Map.of(BytecodeSettings.BYTECODE_PROVIDER_INSTANCE, NoGeneratedClasses.PROVIDER))
                .build();
        // Spring Boot's adapter lets Hibernate ask Spring for beans as it starts. A thread that is creating a
        // repository holds
        // Spring's lock while it waits for Hibernate, so the two would deadlock.
        factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        factory.afterPropertiesSet();
        return requireNonNull(factory.getObject());
    }

    /** Spring Boot's transaction manager needs the factory, so it has to be lazy too. */
    @Bean
    static BeanFactoryPostProcessor lazyJpa() {
        return beans -> Stream.of(EntityManagerFactory.class, PlatformTransactionManager.class)
                .flatMap(type -> Stream.of(beans.getBeanNamesForType(type, true, false)))
                .forEach(name -> beans.getBeanDefinition(name).setLazyInit(true));
    }

    @Bean
    ApplicationRunner startJpa(ObjectProvider<EntityManagerFactory> factory) {
        return arguments -> factory.getObject();
    }
}
