create table support_bookmark (
    reader varchar primary key,
    place  varchar not null
);

-- The highest version of a name is the one in force.
create table support_definition (
    service     varchar not null,
    kind        varchar not null,
    name        varchar not null,
    version     integer not null,
    revision    varchar not null,
    incarnation varchar not null,
    document    varchar not null,
    primary key (service, kind, name, version)
);

create table support_deletion (
    service  varchar not null,
    kind     varchar not null,
    name     varchar not null,
    revision varchar not null,
    primary key (service, kind, name)
);

-- The services whose definitions the log may have lost.
create table support_restating (
    service varchar primary key
);
