from django.db import migrations

GUARD = """
CREATE FUNCTION guard_ledger() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' AND OLD.payout_id IS NULL THEN
        OLD.payout_id := NEW.payout_id;
        IF NEW IS NOT DISTINCT FROM OLD THEN
            RETURN NEW;
        END IF;
    END IF;
    RAISE integrity_constraint_violation USING MESSAGE = 'A ledger entry can only join a payout, and only once.';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON crowd_entry FOR EACH ROW EXECUTE FUNCTION guard_ledger();
"""


class Migration(migrations.Migration):
    dependencies = [("crowd", "0001_initial")]
    operations = [migrations.RunSQL([GUARD], "DROP FUNCTION guard_ledger CASCADE")]
