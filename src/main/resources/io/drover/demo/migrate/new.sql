CREATE SEQUENCE company_seq START WITH 101;
CREATE SEQUENCE employee_seq START WITH 1001;
CREATE TABLE company (id bigint PRIMARY KEY, name varchar(100), district varchar(50), city varchar(50),
  province varchar(50), contact varchar(20), addr varchar(200), old_id varchar(32));
CREATE TABLE employee (id bigint PRIMARY KEY, name varchar(50), sex varchar(2), age int, company_id bigint,
  FOREIGN KEY (company_id) REFERENCES company (id));
