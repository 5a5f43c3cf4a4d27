-- The working state has moved to the journal, and producer_execution is now the history. Each filter of a list has an
-- index that ends in seq, which is the order of a page. Executions are no longer looked up by id, and that index of random
-- values cost a page for every row. H2 named it itself, so the table is made anew to be rid of it.
create table producer_history (
    seq          bigint primary key,
    id           varchar   not null,
    action_name  varchar   not null,
    rule_name    varchar   not null,
    key_digest   varchar   not null,
    composite_id varchar   not null,
    status       varchar   not null,
    changed_at   bigint    not null,
    state        varbinary not null
) as select * from producer_execution;
drop table producer_execution;
alter table producer_history rename to producer_execution;

create index producer_execution_rule on producer_execution (rule_name, seq);
create index producer_execution_action on producer_execution (action_name, seq);
create index producer_execution_status on producer_execution (status, seq);
create index producer_execution_age on producer_execution (changed_at);

-- Keys and ids are random, so in a plain index each new row would rewrite a page of its own. These indexes begin with the
-- part of the table, which keeps the new rows together, and a search looks in each part in turn. The column is invisible
-- so that a copy of the table has the same columns as in a backup from 0.1.0.
alter table producer_execution add column part bigint invisible generated always as (seq / 32768);
create index producer_execution_key on producer_execution (part, key_digest, seq);
create index producer_execution_composite on producer_execution (part, composite_id, seq);
