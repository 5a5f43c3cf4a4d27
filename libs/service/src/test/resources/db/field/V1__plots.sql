create table field_plot (
    name varchar primary key
);
