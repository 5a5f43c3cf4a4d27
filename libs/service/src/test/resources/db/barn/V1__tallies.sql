create table barn_tally (
    name  varchar primary key,
    total integer not null
);
