package io.meerkat.decider.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.meerkat.bus.Bus;
import io.meerkat.replication.backup.Backups;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.cluster.SiteClock;
import io.meerkat.replication.following.Followers;
import io.meerkat.service.settings.Settings;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.headers.Header;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ContentDisposition;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class BackupController {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final Backups backups;
    private final SiteClock clock;
    private final String site;

    BackupController(Settings settings, Followers followers, Replica replica, Bus bus, SiteClock clock) {
        this.site = settings.site();
        this.clock = clock;
        // It works in the folder for snapshots in transit, since operators may keep their own backups in the data
        // folder.
        this.backups = new Backups(site, settings.dataDir().resolve("sync").resolve("backup"), followers, replica, bus);
    }

    /**
     * Download a backup. It holds every service's definitions and state, so it needs the admin token. Nothing is
     * stopped. The answer begins once the archive is complete.
     *
     * @param without services to leave out, such as one that the site does not run
     */
    @ApiResponse(
            responseCode = "200",
            description = "The archive, for `meerkat.restore`.",
            headers =
                    @Header(
                            name = HttpHeaders.CONTENT_DISPOSITION,
                            description = "A file name with the site and the time.",
                            schema = @Schema(type = "string")),
            content =
                    @Content(
                            mediaType = "application/octet-stream",
                            schema = @Schema(type = "string", format = "binary")))
    @ApiResponse(responseCode = "429", description = "Another backup is being taken.")
    @ApiResponse(responseCode = "503", description = "A service has no replica that is ready.")
    @GetMapping("/api/v1/backup")
    void takeBackup(
            @Parameter(
                            array =
                                    @ArraySchema(
                                            schema =
                                                    @Schema(
                                                            type = "string",
                                                            allowableValues = {
                                                                "receiver",
                                                                "decider",
                                                                "producer",
                                                                "forwarder",
                                                                "clustering"
                                                            })))
                    @RequestParam(required = false)
                    @Nullable
                    Set<String> without,
            HttpServletResponse response)
            throws IOException {
        long now = clock.now();
        try (SeekableByteChannel archive = take(requireNonNullElse(without, Set.of()), now)) {
            String name = site + "-" + STAMP.format(Instant.ofEpochMilli(now)) + ".backup";
            response.setContentType(MediaType.APPLICATION_OCTET_STREAM_VALUE);
            response.setContentLengthLong(archive.size());
            response.setHeader(
                    HttpHeaders.CONTENT_DISPOSITION,
                    ContentDisposition.attachment()
                            .filename(name, UTF_8)
                            .build()
                            .toString());
            Channels.newInputStream(archive).transferTo(response.getOutputStream());
        }
    }

    /** An open file can still be read once it is deleted, so the next backup need not wait for this one's download. */
    private SeekableByteChannel take(Set<String> without, long now) throws IOException {
        try (Backups.Backup backup = backups.take(without, now)) {
            return Files.newByteChannel(backup.file().join());
        }
    }
}
