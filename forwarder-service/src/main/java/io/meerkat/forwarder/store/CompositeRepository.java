package io.meerkat.forwarder.store;

import java.util.List;
import org.springframework.data.jpa.repository.NativeQuery;
import org.springframework.data.repository.Repository;

/**
 * Queries of the history. Those that return row numbers search one part of the table, and read nothing but an index. Each
 * names its index, because H2 would choose by statistics that change with the data.
 */
interface CompositeRepository extends Repository<CompositeEntity, Long> {
    @NativeQuery("select coalesce(min(seq), 0) from forwarder_composite")
    long firstSeq();

    @NativeQuery(
            "select seq, message from forwarder_composite where seq between :first and :last order by seq limit :atMost")
    List<CompositeEntity> oldestBetween(long first, long last, int atMost);

    @NativeQuery(
            "select seq, message from forwarder_composite where seq between :first and :last order by seq desc limit :atMost")
    List<CompositeEntity> newestBetween(long first, long last, int atMost);

    @NativeQuery("select seq, message from forwarder_composite where seq = any(cast(:seqs as bigint array))")
    List<CompositeEntity> findBySeqs(Long[] seqs);

    @NativeQuery("""
            select exists(select 1 from forwarder_composite use index (forwarder_composite_time)
            where part = :part and event_time >= :since and event_time < :until)""")
    boolean anyInPeriod(long part, long since, long until);

    @NativeQuery("""
            select seq from forwarder_composite use index (forwarder_composite_time)
            where part = :part and event_time >= :since and event_time < :until""")
    List<Long> seqsInPeriod(long part, long since, long until);

    @NativeQuery("""
            select seq from forwarder_composite use index (forwarder_composite_rule)
            where part = :part and rule_name = :rule and event_time >= :since and event_time < :until""")
    List<Long> seqsOfRule(long part, String rule, long since, long until);

    @NativeQuery("""
            select seq from forwarder_composite use index (forwarder_composite_key)
            where part = :part and key_digest = :keyDigest and event_time >= :since and event_time < :until""")
    List<Long> seqsOfKey(long part, String keyDigest, long since, long until);

    @NativeQuery("""
            select seq from forwarder_composite use index (forwarder_composite_key)
            where part = :part and key_digest = :keyDigest and rule_name = :rule and event_time >= :since and event_time < :until""")
    List<Long> seqsOfKeyAndRule(long part, String keyDigest, String rule, long since, long until);
}
