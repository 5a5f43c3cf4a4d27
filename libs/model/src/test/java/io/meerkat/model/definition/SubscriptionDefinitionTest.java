package io.meerkat.model.definition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.model.BadInputException;
import io.meerkat.model.call.Topics;
import io.meerkat.model.value.Json;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubscriptionDefinitionTest {
    private static final List<String> SOUND = List.of(
            "{'mqtt': {'url': 'tcp://pi', 'topic': ['tele/+/SENSOR', 'stat/#'], 'qos': 1}}",
            "{'amqp': {'url': 'amqp://pi', 'exchange': 'readings'}}",
            "{'kafka': {'url': 'kafka://pi', 'topic': 'readings'}}",
            "{'poll': {'url': 'http://pi/feed?key={secret.KEY}', 'headers': {'Accept': 'text/xml'}}}");

    private static SubscriptionDefinition read(String from) {
        String document = "{'kind': 'input', 'name': 'in', 'type': 't', 'from': " + from + "}";
        return ((InputDefinition) Definition.parse(Json.parse(document.replace('\'', '"')))).from();
    }

    @Test
    void eachKindHasDefaults() {
        assertThat(((SubscriptionDefinition.Mqtt) read(SOUND.get(0))).topics())
                .containsExactly("tele/+/SENSOR", "stat/#");
        assertThat(((SubscriptionDefinition.Amqp) read(SOUND.get(1))).routingKeys())
                .containsExactly("#");
        assertThat(((SubscriptionDefinition.Kafka) read(SOUND.get(2))).start())
                .isEqualTo(SubscriptionDefinition.Kafka.Start.LATEST);
        assertThat(((SubscriptionDefinition.Poll) read(SOUND.get(3))).every()).isEqualTo(Duration.ofMinutes(1));
    }

    /** A subscription is kept across a change only if its source is equal. */
    @Test
    void equalTextsGiveEqualSources() {
        SOUND.forEach(from -> assertThat(read(from)).isEqualTo(read(from)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {}                                                             | from: give exactly one
            {'mqt': {}}                                                    | from.mqt: unknown property; the nearest valid name is 'mqtt'
            {'mqtt': {'url': 'tcp://pi'}}                                  | from.mqtt.topic: missing
            {'mqtt': {'url': 'tcp://pi', 'topic': 'a/#/b'}}                | from.mqtt.topic: a # must be
            {'mqtt': {'url': 'tcp://pi', 'topic': 'a/{id}'}}               | from.mqtt.topic: write +
            {'mqtt': {'url': 'tcp://pi', 'topic': '$share/g/a'}}           | from.mqtt.topic: leave out $share
            {'mqtt': {'url': 'tcp://pi', 'topic': ['a/+', '+/b']}}         | from.mqtt.topic[1]: overlaps 'a/+'
            {'mqtt': {'url': 'tcp://pi', 'topic': 'a', 'qos': 2}}          | from.mqtt.qos: expected
            {'amqp': {'url': 'amqp://pi'}}                                 | from.amqp: give a queue
            {'amqp': {'url': 'amqp://pi', 'queue': 'q', 'routingKey': 'k'}} | from.amqp.routingKey: has no effect
            {'kafka': {'url': 'kafka://pi', 'topic': 'a*'}}                | from.kafka.topic: expected the name
            {'poll': {'url': 'http://pi/{id}'}}                            | from.poll.url: the only placeholder
            {'poll': {'url': 'http://pi', 'headers': {'A': '{id}'}}}       | from.poll.headers.A: the only placeholder
            {'poll': {'url': 'http://pi', 'every': '1ms'}}                 | from.poll.every: must be at least 100ms
            {'poll': {'url': 'http://169.254.7.7/'}}                       | from.poll.url: 169.254.7.7 is a link-local
            """)
    void aMistakeIsNamed(String from, String start) {
        assertThatThrownBy(() -> read(from))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith(start);
    }

    @ParameterizedTest
    @CsvSource({
        "a/#, a, true",
        "a/+, a, false",
        "a/+, a/, true",
        "+/b, a/+, true",
        "a/b, a/c, false",
        "a/+, a/b/c, false",
        "'#', $SYS/up, false",
        "$SYS/#, $SYS/up, true"
    })
    void filtersOverlapAsTheProtocolMatches(String one, String other, boolean overlap) {
        assertThat(Topics.overlap(one, other))
                .isEqualTo(Topics.overlap(other, one))
                .isEqualTo(overlap);
    }

    @Property(seed = "1", tries = 2000)
    void aDamagedSourceIsReadOrRefusedWithAClearError(@ForAll long seed) {
        var random = new Random(seed);
        var text = new StringBuilder(SOUND.get(random.nextInt(SOUND.size())));
        String alphabet = "{}[]'/#+$:.%@ 0a";
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            text.setCharAt(1 + random.nextInt(text.length() - 2), alphabet.charAt(random.nextInt(alphabet.length())));
        }
        try {
            assertThat(read(text.toString())).isNotNull();
        } catch (BadInputException e) {
            assertThat(e.getMessage()).isNotBlank().doesNotContain("Exception");
        }
    }
}
