package io.meerkat.producer.history;

import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.JpaSpecificationExecutor;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;

interface ExecutionRepository extends JpaRepository<ExecutionEntity, Long>, JpaSpecificationExecutor<ExecutionEntity> {
    /** The query is written as joins so that H2 looks each id up in each part of the index. */
    @Query(value = """
            select e.*, e.part from system_range(:firstPart, :lastPart) p
            cross join unnest(cast(:ids as varchar array)) c (id)
            left join producer_execution e use index (producer_execution_composite) on e.part = p.x and e.composite_id = c.id
            where e.seq is not null""", nativeQuery = true)
    List<ExecutionEntity> findOfComposites(String[] ids, long firstPart, long lastPart);

    @Query(
            value = "select seq from producer_execution where changed_at < :time order by changed_at limit :atMost",
            nativeQuery = true)
    List<Long> findChangedBefore(long time, int atMost);

    @Modifying
    @Query(value = "delete from producer_execution where seq = any(cast(:seqs as bigint array))", nativeQuery = true)
    void deleteBySeqs(Long[] seqs);

    @Modifying
    @Query(value = "update producer_execution set changed_at = :now where changed_at < :before", nativeQuery = true)
    void redate(long before, long now);
}
