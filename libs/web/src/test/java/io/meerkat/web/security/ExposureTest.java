package io.meerkat.web.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.host.CannotStartException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

class ExposureTest {
    @Test
    void anyAddressButLoopbackNeedsAnAdminToken() throws UnknownHostException {
        InetAddress all = InetAddress.getByAddress(new byte[4]);

        assertThatThrownBy(() -> new AccessTokens("", "", "").checkFor("server.address", all))
                .hasMessageContaining("0.0.0.0", "no admin token");
        assertThatThrownBy(() -> new AccessTokens(" ", "sensor", "").checkFor("server.address", null))
                .hasMessageContaining("every address");
        new AccessTokens("boss", "", "").checkFor("server.address", all);
    }

    /** Only the settings are checked; nothing listens. */
    private static StandardEnvironment checked(Map<String, Object> settings) {
        var environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new MapPropertySource("test", settings));
        Exposure.check(environment);
        return environment;
    }

    @Test
    void theManagementPortAndIpv6AreHeldToTheSameRule() {
        checked(Map.of("server.address", "::1"));
        assertThatThrownBy(() -> checked(Map.of("server.address", "::"))).hasMessageContaining("no admin token");
        assertThatThrownBy(() -> checked(Map.of("server.address", ""))).hasMessageContaining("every address");
        assertThat(checked(Map.of("server.address", "127.0.0.1", "management.server.port", 9000))
                        .getProperty("management.server.address"))
                .isEqualTo("127.0.0.1");
        for (String all : List.of("0.0.0.0", "::", "")) {
            assertThatThrownBy(() -> checked(Map.of(
                            "server.address", "::1", "management.server.port", 9000, "management.server.address", all)))
                    .isInstanceOfSatisfying(
                            CannotStartException.class,
                            refusal -> assertThat(refusal.remedy()).contains("management.server.address"));
        }
    }

    @Test
    void aTokenThatIsNoSecretOrCannotBeSentIsRefusedWithoutBeingShown() {
        for (String token : List.of("${ADMIN_TOKEN}", "$(ADMIN_TOKEN)", "contraseña", "two\nlines", "\uFEFFboss")) {
            assertThatThrownBy(() -> checked(Map.of("meerkat.security.admin-token", token)))
                    .hasMessageContaining("meerkat.security.admin-token")
                    .hasMessageNotContaining(token);
        }
    }

    @Test
    void theAdminTokenCannotBeAnotherRolesToo() {
        assertThatThrownBy(() -> new AccessTokens("same", "same", "").checkFor("server.address", null))
                .hasMessageContaining("allow everything");
    }
}
