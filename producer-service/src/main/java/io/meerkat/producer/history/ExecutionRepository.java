package io.meerkat.producer.history;

import java.util.Collection;
import java.util.List;
import org.springframework.data.domain.Limit;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.JpaSpecificationExecutor;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;

interface ExecutionRepository extends JpaRepository<ExecutionEntity, Long>, JpaSpecificationExecutor<ExecutionEntity> {
    List<ExecutionEntity> findByCompositeIdIn(Collection<String> compositeIds);

    @Query("select e.seq from ExecutionEntity e where e.changedAt < :time order by e.changedAt")
    List<Long> findChangedBefore(long time, Limit limit);

    @Modifying
    @Query(value = "update producer_execution set changed_at = :now where changed_at < :before", nativeQuery = true)
    void redate(long before, long now);
}
