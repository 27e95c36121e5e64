INSERT INTO district VALUES ('d1', '浙江省', '330000', 1, NULL), ('d2', '杭州市', '330100', 2, 'd1'),
  ('d3', '西湖区', '330106', 3, 'd2'), ('d4', '宁波市', '330200', 2, 'd1');
INSERT INTO company VALUES ('c1', '甲公司', '一号路1号', '0571-0000001'), ('c2', '乙公司', '二号路2号', NULL),
  ('c3', '丙公司', NULL, NULL);
INSERT INTO company_district VALUES ('c1', 'd3'), ('c2', 'd4');
INSERT INTO employee VALUES ('e1', ' 员工一 ', 31, 1), ('e2', '员工二', 28, 2), ('e3', '员工三', 45, NULL),
  ('e4', '员工四', 39, 2), ('e5', '员工五', 24, 1);
INSERT INTO employee_company VALUES ('e1', 'c1'), ('e2', 'c2'), ('e3', 'c1'), ('e4', 'c1'), ('e4', 'c2');
