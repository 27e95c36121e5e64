CREATE TABLE company (id varchar(32) PRIMARY KEY, name varchar(100), address varchar(200), tel varchar(20));
CREATE TABLE district (id varchar(32) PRIMARY KEY, name varchar(50), code varchar(10), level int, parent_id varchar(32));
CREATE TABLE company_district (company_id varchar(32), district_id varchar(32));
CREATE TABLE employee (id varchar(32) PRIMARY KEY, name varchar(50), age int, sex int);
CREATE TABLE employee_company (employee_id varchar(32), company_id varchar(32));
