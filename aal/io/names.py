"""What people call their columns. In each list, an earlier group wins over a later one."""

import re

ID_NAME = re.compile(r"(?:[a-z]Id|[a-z]ID|^(?i:id)|[_ .-](?i:id|no|nr))$")
TEXT_NAMES = (
    {"text"},
    {"abstract", "abstract note", "ab"},
    {
        "document",
        "body",
        "content",
        "review",
        "message",
        "sentence",
        "comment",
        "description",
        "tweet",
        "selftext",
        "full_text",
    },
)
TITLE_NAMES = ({"title", "article title", "document title", "primary_title", "ti"}, {"headline", "subject"})
LABEL_NAMES = (
    {"aal_label"},
    {"label"},
    {"labels", "class", "category", "target", "y", "sentiment", "topic", "tag", "intent"},
)
TAG_NAMES = (*LABEL_NAMES[:2], {"tags", "labels"}, {"categories", "topics", "genres", *LABEL_NAMES[2]})
UNKNOWN, UNSEEN, ABSENT, PHOTO = "aal_unknown", "aal_unseen", "aal_absent", "aal_photo"
FILE, REASON, RIS_RECORD = "aal_file", "aal_reason", "aal_ris"
ANNOTATOR_NAMES = ("annotator", "annotator_id", "rater", "rater_id", "coder", "worker_id", "workerid")
BY_PEOPLE = ("", "person", "file")  # In aal_source.
BY_A_MODEL = ("aal_prediction", "aal_suggestion")
ID_NAMES = ({"id"}, {"record_id", "key", "uuid"}, {"doi", "pmid"}, {"file"})
NOT_FEATURES = {"id", "index", "row", "unnamed: 0", "aal_label", "aal_prediction", "aal_confidence"}
NOT_FEATURES |= {"aal_source", "aal_annotator", "aal_order", "aal_flag", "aal_note", UNKNOWN, UNSEEN, ABSENT, PHOTO}
NOT_FEATURES |= {"aal_probability", "aal_suggestion", "aal_suggested_by", "aal_unfamiliar", "aal_why"}
NOT_FEATURES |= {FILE, REASON, RIS_RECORD, "aal_duplicate_of", "asreview_label"}
SURVEY_NAMES = {"startdate", "enddate", "responseid", "response id", "respondent id", "timestamp"}
KNOWN_NAMES = NOT_FEATURES.union(*TEXT_NAMES, *LABEL_NAMES, TITLE_NAMES[0], {"tags"}, SURVEY_NAMES)
UNFAMILIAR = "aal_unfamiliar"
