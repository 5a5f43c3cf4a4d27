package io.meerkat.producer.history;

import java.util.List;
import org.springframework.data.domain.Limit;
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

    @Query("select e.seq from ExecutionEntity e where e.changedAt < :time order by e.changedAt")
    List<Long> findChangedBefore(long time, Limit limit);

    @Modifying
    @Query(value = "update producer_execution set changed_at = :now where changed_at < :before", nativeQuery = true)
    void redate(long before, long now);
}
