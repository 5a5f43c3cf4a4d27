package io.meerkat.connectors.email;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.connectors.core.InvalidCallException;
import io.meerkat.connectors.core.Placeholders;
import io.meerkat.model.Digest;
import io.meerkat.model.call.CallText;
import io.meerkat.model.call.Filter;
import io.meerkat.model.call.Mailbox;
import io.meerkat.model.definition.EmailCall;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An e-mail with its placeholders filled in. It may hold secrets, and must never be printed. */
record Email(Mailbox from, List<Mailbox> to, String subject, String body, boolean html, String idempotencyKey) {
    private static final Filter SHORT_SUBJECT = new Filter.Cut(200);
    private static final Pattern LINE_BREAKS = Pattern.compile("[\\p{Cc}\\u2028\\u2029]+");

    /** This many characters fit an encoded word of RFC 2047, whichever they are. */
    private static final Pattern WORD = Pattern.compile("(?s).{1,11}");

    /** Throws {@link InvalidCallException} if a placeholder has no value, or gives no address. */
    static Email of(EmailCall call, Placeholders values, String idempotencyKey) {
        List<Mailbox> to = call.to().stream()
                .flatMap(text -> recipients(text, values.recipient(text)))
                .distinct()
                .toList();
        if (to.isEmpty() || to.size() > EmailCall.MOST_RECIPIENTS) {
            throw InvalidCallException.aboutEvent("the values give " + to.size()
                    + " recipients, and an e-mail has from 1 to " + EmailCall.MOST_RECIPIENTS);
        }
        String subject = SHORT_SUBJECT.apply(values.text(call.subject(), "subject"));
        return new Email(
                call.from(),
                to,
                LINE_BREAKS.matcher(subject).replaceAll(" ").strip(),
                values.text(call.body().text(), "body"),
                call.body().contentType().equals(EmailCall.HTML),
                idempotencyKey);
    }

    /** It stays the same when the call is repeated, and many mail programs then show the message only once. */
    String messageId() {
        return "<" + new Digest().add(idempotencyKey).toId() + "@" + from.domain() + ">";
    }

    /** The library leaves ASCII as it is, so a mail program would decode a value that only looks like an encoded word. */
    String subjectToSend() {
        if (!subject.contains("=?") || !subject.chars().allMatch(c -> c < 0x80)) {
            return subject;
        }
        return WORD.matcher(subject)
                .results()
                .map(word -> "=?UTF-8?B?"
                        + Base64.getEncoder().encodeToString(word.group().getBytes(UTF_8)) + "?=")
                .collect(Collectors.joining(" "));
    }

    /** A value that is only a part of an address must not be able to end it and start another. */
    private static Stream<Mailbox> recipients(CallText template, String filled) {
        List<String> written = template.isOnePlaceholder() ? Mailbox.split(filled) : List.of(filled);
        return written.stream()
                .map(text -> Mailbox.parse(text)
                        .orElseThrow(() ->
                                InvalidCallException.aboutEvent("a value in the recipient gives no e-mail address")));
    }
}
