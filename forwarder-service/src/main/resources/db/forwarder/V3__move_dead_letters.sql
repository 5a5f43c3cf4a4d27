-- 0.1.0 kept each dead letter as two notes. This also runs when a backup or a peer of that release has given its state.
insert into forwarder_dead_letter
select substring(letter.name from 8), letter.content, copy.content
from forwarder_note letter
left join forwarder_note copy on copy.name = 'copy ' || substring(letter.name from 8)
where letter.name like 'letter %';

delete from forwarder_note where name like 'letter %' or name like 'copy %';
