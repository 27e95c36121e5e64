jobs:
  - name: company
    mode: migrate
    from: old
    to: new
    query: |
      select c.id as old_id, c.name, c.tel as contact, c.address as addr,
             case d.level when 3 then d.name end as district,
             case d.level when 3 then above.name when 2 then d.name end as city,
             coalesce(highest.name, above.name, d.name) as province
      from company c
      left join company_district cd on cd.company_id = c.id
      left join district d on d.id = cd.district_id
      left join district above on above.id = d.parent_id
      left join district highest on highest.id = above.parent_id
    target: company
    key: [old_id]
    columns:
      id: {sequence: company_seq}
  - name: employee
    mode: migrate
    from: old
    to: new
    query: |
      select e.id as old_id, e.name, e.sex, e.age, ec.company_id
      from employee e left join employee_company ec on ec.employee_id = e.id
    target: employee
    key: [old_id]
    columns:
      id: {sequence: employee_seq}
      sex: {map: {1: 男, 2: 女}}
      company_id: {parent: company}
    script: name = name.trim()
