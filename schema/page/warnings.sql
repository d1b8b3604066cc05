-- Reasons to doubt the recording.
SELECT text FROM warning JOIN focus USING (recording_id)
