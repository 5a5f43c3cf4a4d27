package io.meerkat.receiver.events;

import io.meerkat.formats.input.InputGuess;
import io.meerkat.web.Body;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class GuessController {
    /**
     * What a file seems to need.
     *
     * @param input without its name, type and zone; null if the file is event JSON, which needs none
     */
    record Guess(@Nullable Map<String, Object> input, List<String> columns) {}

    @PostMapping("/api/v1/inputs/guess")
    Guess guessInput(Body body) {
        return InputGuess.of(body.payload(null, 0).bytes(), body.limits().forReaders())
                .map(guess -> new Guess(guess.toDocument(), guess.columns()))
                .orElse(new Guess(null, List.of()));
    }
}
