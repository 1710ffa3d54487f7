create table product (sku varchar(100) primary key, stock int not null, cents int not null);
create table sale (sku varchar(100) not null references product, unit int not null, buyer varchar(100) not null, shipped_by bigint);
create table payment (buyer varchar(100) not null, began bigint not null, ended bigint not null);
create table report (written_at bigint not null, sales int not null);

insert into product values ('teapot', 20, 2500), ('mug', 100, 900);
