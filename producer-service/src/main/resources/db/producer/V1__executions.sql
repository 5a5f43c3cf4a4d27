-- The newest FINAL that was kept, for each epoch of the log.
create table producer_high_water (
    epoch      bigint primary key,
    log_offset bigint  not null,
    log_index  integer not null
);

create table producer_composite_id (
    id          varchar primary key,
    recorded_at bigint not null
);
create index producer_composite_id_age on producer_composite_id (recorded_at);

-- Messages that the bus has not confirmed yet.
create table producer_outbox (
    seq     bigint generated always as identity primary key,
    topic   varchar   not null,
    message varbinary not null
);

-- `state` is the whole execution as JSON; the other columns only serve to find it.
create table producer_execution (
    seq          bigint generated always as identity primary key,
    action_name  varchar   not null,
    rule_name    varchar   not null,
    key_digest   varchar   not null,
    composite_id varchar   not null,
    status       varchar   not null,
    finished_at  bigint,
    state        varbinary not null
);
create index producer_execution_key on producer_execution (key_digest);
create index producer_execution_composite on producer_execution (composite_id);
create index producer_execution_age on producer_execution (finished_at);

-- The unfinished executions. Only the first of a lane is ever running or has a due time.
create table producer_task (
    seq          bigint primary key,
    lane         varchar   not null,
    action_name  varchar   not null,
    running      boolean   not null default false,
    due_at       bigint,
    scheduled_at bigint,
    composite    varbinary not null
);
create index producer_task_lane on producer_task (lane, seq);
create index producer_task_due on producer_task (action_name, due_at, seq);
