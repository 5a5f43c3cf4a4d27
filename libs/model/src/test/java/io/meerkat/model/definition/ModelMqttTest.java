package io.meerkat.model.definition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.model.BadInputException;
import io.meerkat.model.call.PlaceholderContext;
import io.meerkat.model.call.Topics;
import io.meerkat.model.value.Json;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelMqttTest {
    private static ModelMqtt mqtt(String properties) {
        String json = "{'kind':'model','name':'road','type':'t','features':['v'],'mqtt':{" + properties + "}}";
        return ((ModelDefinition) Definition.parse(Json.parse(json.replace('\'', '"')))).mqtt();
    }

    @ParameterizedTest
    @CsvSource({
        "tcp://hub,hub:1883,false",
        "mqtts://hub/,hub:8883,true",
        "SSL://[::1]:9,[::1]:9,true",
        "ws://my_hub,my_hub:80,false",
        "wss://hub/a?b=c@d,hub:443,true"
    })
    void theSchemeChoosesTlsAndTheUsualPort(String url, String address, boolean tls) {
        MqttBroker broker = mqtt("'url':'" + url + "','subscribe':'#'").broker();

        assertThat(broker.address()).isEqualTo(address);
        assertThat(broker.tls()).isEqualTo(tls);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '"', textBlock = """
            'url':'http://hub','topic':'{key}' => mqtt.url: expected tcp://
            'url':'tcp://{key}','topic':'{key}' => mqtt.url: expected tcp://
            'url':'tcp://169.254.7.7','topic':'{key}' => link-local
            'url':'tcp://[fe80::1]','topic':'{key}' => link-local
            'url':'tcp://me:hunter2@hub','topic':'{key}' => mqtt.url: give the user and password
            'url':'tcp://hub','topic':'{key}','username':'me','password':'hunter2' => MEERKAT_SECRET_NAME
            'url':'tcp://hub','topic':'{key}','password':'{secret.P}' => mqtt.username: missing
            'url':'tcp://hub','topic':'{key}','username':'{key}' => only placeholder
            'url':'tcp://hub','topic':'{key}','ca':'x' => mqtt.ca: has no effect without TLS
            'url':'ssl://hub','topic':'{key}','ca':'/etc/ca.pem' => mqtt.ca: expected the text of a certificate
            'url':'tcp://hub/mqtt','topic':'{key}'                                     => only ws:// and wss:// take a path
            'url':'ws://me:hunter2@hub','topic':'{key}'                                => give the user and password
            'url':'ws://hub/{key}','topic':'{key}'                                     => only placeholder
            'url':'ws://hub','topic':'{key}','alpn':'mqtt'                             => mqtt.alpn: has no effect without TLS
            'url':'ssl://hub','topic':'{key}','clientCert':'{secret.C}'                => mqtt.clientKey: missing
            'url':'ssl://hub','clientCert':'{secret.C}','clientKey':'hunter2'          => MEERKAT_SECRET_NAME
            'url':'ssl://hub','clientCert':'/etc/me.crt','clientKey':'{secret.K}'      => mqtt.clientCert: expected the text
            'url':'ssl://hub','clientCert':'PRIVATE KEY hunter2','clientKey':'x'       => mqtt.clientCert: holds a private key
            'url':'tcp://hub' => mqtt: give a topic
            'url':'tcp://hub','topic':'{model}' => mqtt.topic: must have {key}
            'url':'tcp://hub','topic':'{key}/{secret.P}' => may have only {model} and {key}
            'url':'tcp://hub','topic':'+/{key}' => wildcards
            'url':'tcp://hub','topic':'a\\n{key}' => control characters
            'url':'tcp://hub','subscribe':'in-{key}' => must be a whole level
            'url':'tcp://hub','subscribe':'#/in' => the last level
            'url':'tcp://hub','subscibe':'#' => nearest valid name is 'subscribe'
            """)
    void aMistakeIsNamedWithoutShowingAPassword(String properties, String message) {
        assertThatThrownBy(() -> mqtt(properties))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void anyKeyStaysInItsLevelAndCanBeReadBack() {
        ModelMqtt mqtt = mqtt("'url':'tcp://hub','topic':'{key}/{model}','subscribe':'{key}/{model}'");
        int[] characters = "/+#%$\0\n\u007f\u0085\uffff\ufdd0 2Fa.ñ\ud83d\ude97"
                .codePoints()
                .toArray();
        Random random = new Random(1);
        for (int i = 0; i < 2_000; i++) {
            int[] picked = random.ints(random.nextInt(6), 0, characters.length)
                    .map(index -> characters[index])
                    .toArray();
            String key = new String(picked, 0, picked.length);

            String topic = mqtt.topic().render(slot -> slot.place().escape(key));

            assertThat(topic).matches("[^/+#$\\p{Cc}\\uffff\\ufdd0]*/road");
            assertThat(Topics.valueIn(topic, mqtt.subscribe(), "key")).isEqualTo(key);
        }
        assertThat(PlaceholderContext.TOPIC.escape("cámara 1/a")).isEqualTo("cámara 1%2Fa");
    }

    @ParameterizedTest
    @CsvSource({
        "ssl://a-ats.iot.eu-west-1.amazonaws.com:443,x-amzn-mqtt-ca",
        "ssl://a-ats.iot.eu-west-1.amazonaws.com,",
        "wss://a-ats.iot.eu-west-1.amazonaws.com,",
        "ssl://hub:443,"
    })
    void onlyAwsIotOnThePortOfHttpsHasAnAlpnByDefault(String url, String alpn) {
        String login = "'clientCert':'{secret.C}','clientKey':'{secret.K}'";

        assertThat(mqtt("'url':'" + url + "','subscribe':'#'," + login).broker().alpn())
                .isEqualTo(alpn);
    }

    @Test
    void aKeyIsFoundInATopicThatComesWithoutItsFiltersPrefix() {
        ModelMqtt mqtt = mqtt("'url':'tcp://hub','subscribe':'$queue/set/{key}'");

        assertThat(Topics.valueIn("set/a3", mqtt.subscribe(), "key")).isEqualTo("a3");
    }
}
