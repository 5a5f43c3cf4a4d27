package io.meerkat.receiver.events;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.formats.input.InputGuess;
import io.meerkat.model.value.Json;
import io.meerkat.web.Body;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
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
     * @param input null if the file is event JSON, which needs no input
     * @param columns the columns, as the file names them
     */
    record Guess(@Nullable GuessedInput input, List<String> columns) {}

    /**
     * Part of an input.
     *
     * @param records the list in a document whose items are the events
     * @param source the column that seems to name the device, or else a constant
     * @param time the columns that seem to give the time
     * @param interval in place of {@code time}, if none do
     * @param fields plain names for columns that a rule could not name as they are
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record GuessedInput(
            @Nullable String records,
            String source,
            @Nullable String time,
            @Nullable String interval,
            @Nullable Map<String, String> fields) {}

    /**
     * Guess the input for a file. The guess goes by the names of its columns or fields. Look it over, and add a
     * {@code type} and a {@code zone}. Nothing is stored.
     */
    @RequestBody(
            description = "The file, or its first rows.",
            content =
                    @Content(
                            mediaType = "text/csv",
                            schema = @Schema(implementation = String.class),
                            examples = {
                                @ExampleObject(
                                        name = "logger",
                                        summary = "A freezer's logger",
                                        value = "Timestamp,Sensor,Temperature (C)\n2026-01-05 10:00,freezer-1,9.1\n"),
                                @ExampleObject(
                                        name = "untimed",
                                        summary = "Rows without times",
                                        value = "celsius,humidity\n9.1,80\n")
                            }))
    @ApiResponse(responseCode = "200", description = "What the file seems to need.")
    @ApiResponse(responseCode = "400", description = "The file is empty, or has no header row.")
    @PostMapping("/api/v1/inputs/guess")
    Guess guessInput(Body body) {
        return InputGuess.of(body.payload(null, 0).bytes(), body.limits().forReaders())
                .map(guess ->
                        new Guess(Json.MAPPER.convertValue(guess.toDocument(), GuessedInput.class), guess.columns()))
                .orElse(new Guess(null, List.of()));
    }
}
