"""Builds, before workers are forked, the schemas that `google.genai` would build in each."""

from google.genai import types

for _model in (
    types.AudioTranscriptionConfig,
    types.Content,
    types.FunctionCall,
    types.FunctionDeclaration,
    types.FunctionResponse,
    types.GenerateContentConfig,
    types.GenerateContentResponseUsageMetadata,
    types.LiveConnectConfig,
    types.Part,
    types.Tool,
    types.UserContent,
):
    _model.model_rebuild()
