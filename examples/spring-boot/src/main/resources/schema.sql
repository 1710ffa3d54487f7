create table concert (
  id int primary key,
  seats_left int not null,
  last_token bigint not null
);

create table ticket (
  concert int not null references concert,
  seat int not null,
  buyer varchar(100) not null
);

insert into concert values (1, 20, 0);
