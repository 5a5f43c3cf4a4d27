-- Each filter of the history has an index. They begin with the part of the table, which keeps the entries of new rows on a
-- few pages, and a search looks in each part in turn. The column is invisible so that a copy of the table has the same columns
-- as in a backup from 0.1.0.
--
-- H2 copies a table to add a column. Copying it here, before it has its indexes, lets H2 build those by sorting.
create table forwarder_history (
    seq          bigint    primary key,
    composite_id varchar   not null,
    log_epoch    bigint    not null,
    log_offset   bigint    not null,
    log_index    integer   not null,
    rule_name    varchar   not null,
    key_digest   varchar   not null,
    event_time   bigint    not null,
    stored_at    bigint    not null,
    message      varbinary not null,
    part         bigint    invisible generated always as (seq / 4096)
);
insert into forwarder_history direct select * from forwarder_composite;
drop table forwarder_composite;
alter table forwarder_history rename to forwarder_composite;

create unique index forwarder_composite_id on forwarder_composite (composite_id);
create index forwarder_composite_rule on forwarder_composite (part, rule_name, event_time);
create index forwarder_composite_key on forwarder_composite (part, key_digest, rule_name, event_time);
create index forwarder_composite_time on forwarder_composite (part, event_time);

-- `name` joins the sink and the composite event's id. The other columns are JSON, each with its format version. `composite` is
-- null if this replica never had the event.
create table forwarder_dead_letter (
    name      varchar   primary key,
    letter    varbinary not null,
    composite varbinary
);
